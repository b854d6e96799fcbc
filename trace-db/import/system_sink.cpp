#include "import/system_sink.h"

#include <array>
#include <utility>

namespace hookline::db {

SystemSink::SystemSink(const Connection& connection, ThreadTable& threads)
    : threads_(threads),
      select_function_(connection,
                       "SELECT id FROM stack_function_key WHERE module = ? AND name = ?"),
      insert_function_key_(connection, "INSERT INTO stack_function_key VALUES (?, ?, ?)"),
      insert_function_(connection, R"(
        INSERT INTO stack_function VALUES (?, ?, nullif(?, ''), nullif(?, ''), nullif(?, '')))"),
      insert_location_(connection,
                       "REPLACE INTO location VALUES (?, ?, nullif(?, ''), nullif(?, 0), ?, ?)"),
      insert_instruction_(connection,
                          "INSERT INTO instruction VALUES (?, ?, ?, nullif(?, ''), nullif(?, 0))"),
      insert_stack_(connection, "INSERT INTO stack VALUES (?, nullif(?, 0), ?)"),
      insert_sample_(connection, "INSERT INTO sample VALUES (?, ?, ?, ?, ?, ?)"),
      insert_state_(connection, R"(
        INSERT INTO thread_state VALUES (?, ?, ?, ?, ?, nullif(?, 0), nullif(?, '')))") {}

int64_t SystemSink::FunctionId(const std::string& module, const format::SourceFrame& frame) {
  // Cut, since a location may have any number of frames and each would repeat it.
  const std::string_view path = std::string_view(module).substr(0, 512);
  if (select_function_.Bind(path, frame.name).Step()) return select_function_.Int(0);
  insert_function_key_.Run(path, frame.name, ++last_function_id_);
  insert_function_.Run(last_function_id_, frame.name, frame.symbol, frame.file, path);
  return last_function_id_;
}

void SystemSink::Add(const format::Locations& locations) {
  for (const format::Location& location : locations.items) {
    std::optional<int64_t> outer_id;
    for (const format::SourceFrame& frame : location.frames) {
      const int64_t id =
          &frame == &location.frames.back() ? location.id : ++last_outer_location_id_;
      insert_location_.Run(id, FunctionId(location.module, frame), frame.file, frame.line,
                           location.address, std::exchange(outer_id, id));
    }
  }
}

void SystemSink::Add(const format::Disassembly& listing) {
  const int64_t function_id = FunctionId(listing.module, {.name = listing.name});
  for (const format::Instruction& each : listing.items) {
    insert_instruction_.Run(function_id, each.address, each.text, each.file, each.line);
  }
}

std::optional<int64_t> SystemSink::StackId(const std::vector<format::LocationId>& stack) {
  // Forgetting them costs only that a path gets a second row.
  constexpr size_t kMostRemembered = size_t{1} << 20;
  if (stacks_.size() > kMostRemembered) stacks_.clear();
  uint32_t id = 0;
  for (const format::LocationId location : stack) {
    const auto [entry, is_new] = stacks_.try_emplace((uint64_t{id} << 32) | location);
    if (is_new) {
      entry->second = ++last_stack_id_;
      insert_stack_.Run(entry->second, id, location);
    }
    id = entry->second;
  }
  return id != 0 ? std::optional<int64_t>(id) : std::nullopt;
}

void SystemSink::Admit(format::TrackId track) {
  if (std::exchange(admitted_[track % admitted_.size()], track) != track || track == 0) {
    threads_.Admit(track);
  }
}

void SystemSink::Add(const format::Samples& samples) {
  constexpr uint64_t kMostCount = uint64_t{1} << 48;
  for (const format::Sample& sample : samples.items) {
    Admit(sample.track);
    insert_sample_.Run(sample.track, sample.ts_ns, sample.duration_ns, sample.event,
                       std::min(sample.count, kMostCount), StackId(sample.stack));
  }
}

void SystemSink::Add(const format::ThreadStates& states) {
  constexpr std::array<std::string_view, 4> kNames = {"Running", "R", "S", "D"};
  for (const format::ThreadState& each : states.items) {
    if (each.state > format::RunState::kUninterruptible) continue;
    Admit(each.track);
    const bool has_cpu = each.state <= format::RunState::kRunnable;
    insert_state_.Run(each.track, each.ts_ns, each.duration_ns,
                      kNames[static_cast<size_t>(each.state)],
                      has_cpu ? std::optional(each.cpu) : std::nullopt, each.waker, each.cause);
  }
}

}  // namespace hookline::db
