#include "chrome/catalog.h"

#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/text.h"

namespace hookline::db::chrome {
namespace {

// An id that is a word, such as "GPU", is the best name there is.
std::string DefaultName(std::string_view kind, const std::string& id) {
  const bool is_number = id.find_first_not_of("-0123456789") == std::string::npos;
  return is_number ? std::string(Trim(fmt::format("{} {}", kind, id))) : id;
}

}  // namespace

format::Process& Catalog::ProcessOf(const Event& event) {
  const auto [entry, is_new] = processes_.try_emplace(event.pid);
  if (is_new) {
    Reserve(2 * event.pid.size());
    entry->second = {.id = static_cast<format::ProcessId>(processes_.size()),
                     .pid = static_cast<uint32_t>(ParseCount(event.pid).value_or(0)),
                     .name = DefaultName("process", event.pid)};
  }
  return entry->second;
}

format::Track& Catalog::TrackOf(const Event& event) {
  const format::ProcessId process = ProcessOf(event).id;
  const auto [entry, is_new] = tracks_.try_emplace({process, event.tid});
  if (is_new) {
    Reserve(2 * event.tid.size());
    entry->second = {.id = static_cast<format::TrackId>(tracks_.size()),
                     .process = process,
                     .tid = static_cast<uint32_t>(ParseCount(event.tid).value_or(0)),
                     .name = DefaultName("thread", event.tid)};
  }
  return entry->second;
}

format::FunctionId Catalog::FunctionOf(const Event& event) {
  const auto [entry, is_new] = functions_.try_emplace(event.name);
  if (is_new) {
    Reserve(event.name.size() + event.category.size());
    entry->second = {static_cast<format::FunctionId>(functions_.size()), event.category};
  }
  return entry->second.id;
}

format::FunctionId Catalog::KnownFunction(const Event& event) const {
  const auto entry = functions_.find(event.name);
  return entry != functions_.end() && !event.name.empty() ? entry->second.id : 0;
}

void Catalog::Rename(const Event& event) {
  const std::string name = event.Arg("name");
  const std::string_view what = Trim(event.name);
  if (name.empty() || (what != "process_name" && what != "thread_name")) return;
  std::string& current = what == "process_name" ? ProcessOf(event).name : TrackOf(event).name;
  if (name.size() > current.size()) Reserve(name.size() - current.size());
  current = name;
}

void Catalog::Reserve(size_t text_bytes) {
  constexpr size_t kMostMib = 128;
  constexpr size_t kEntryBytes = 160;
  bytes_ += kEntryBytes + text_bytes;
  if (bytes_ > kMostMib << 20) {
    Fail("{} has too many different threads and names of zones: they take more than {} MiB",
         shown_path_, kMostMib);
  }
}

void Catalog::WriteTo(format::TraceWriter& writer) const {
  for (const auto& [key, process] : processes_) writer.Write(process);
  for (const auto& [key, track] : tracks_) writer.Write(track);
  // Few enough that the longest names still fit in a block.
  constexpr size_t kFunctionsPerBlock = 256;
  format::Functions block;
  for (const auto& [name, entry] : functions_) {
    block.functions.push_back({.id = entry.id, .name = name, .groups = entry.categories});
    if (block.functions.size() == kFunctionsPerBlock) writer.Write(std::exchange(block, {}));
  }
  writer.Write(block);
}

}  // namespace hookline::db::chrome
