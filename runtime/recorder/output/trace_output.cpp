#include "output/trace_output.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "events/tick_clock.h"
#include "hookline/support/error.h"
#include "system/account.h"

namespace hookline::recorder {
namespace {

namespace fs = std::filesystem;

// A device, a pipe or a link is written through, not replaced.
std::optional<fs::path> StagingPath(const fs::path& path) {
  std::error_code ignored;
  if (path == "-" || !fs::is_regular_file(fs::symlink_status(path, ignored))) return std::nullopt;
  if (access(path.c_str(), W_OK) != 0) FailWithErrno("cannot replace {}", path.string());
  return fmt::format("{}.{}.new", path.string(), getpid());
}

// What sudo's root creates would otherwise be a file that its user cannot replace.
File CreateForUser(const fs::path& path) {
  std::error_code ignored;
  const bool is_new = !fs::exists(fs::symlink_status(path, ignored));
  File file = File::Create(path);
  if (const std::optional<Account> account = is_new ? Account::OfSudoUser() : std::nullopt) {
    std::ignore = fchown(file.descriptor(), account->user, account->group);
  }
  return file;
}

File OpenOutput(const fs::path& path) {
  if (path != "-") return CreateForUser(path.empty() ? "/dev/null" : path);
  if (isatty(STDOUT_FILENO) != 0)
    Fail("a trace is not for a terminal; send it to a file or a pipe");
  return File::StandardOutput();
}

}  // namespace

TraceOutput::TraceOutput(fs::path path, const std::optional<FlightOptions>& flight)
    : path_(std::move(path)),
      staging_path_(StagingPath(path_)),
      writer_(OpenOutput(staging_path_.value_or(path_))) {
  if (flight) ring_.emplace(flight->most_zones);
}

TraceOutput::~TraceOutput() {
  std::error_code ignored;
  const fs::path written = staging_path_.value_or(path_);
  if (totals_.trace_bytes == 0 && written != "-" &&
      fs::is_regular_file(fs::symlink_status(written, ignored))) {
    fs::remove(written, ignored);
  }
}

void TraceOutput::AddProcess(format::Process& process) {
  if (process.id == 0) process.id = ++last_process_;
  Write(process);
}

void TraceOutput::AddTrack(format::Track& track) {
  if (track.id == 0) track.id = ++last_track_;
  Write(track);
}

void TraceOutput::CountInstrumented(const format::Process& process) {
  is_counted_.resize(last_process_ + 1);
  if (!is_counted_[process.id]) ++totals_.processes;
  is_counted_[process.id] = true;
}

void TraceOutput::AddZones(const format::Zones& zones, uint64_t entries) {
  totals_.zones += entries;
  Write(zones);
}

void TraceOutput::AddLoss(const format::Loss& loss) {
  if (loss.reason == format::LossReason::kDropped) totals_.dropped_events += loss.events;
  if (loss.reason == format::LossReason::kStall) totals_.stalled_ns += loss.duration_ns;
  Write(loss);
}

template <typename Block, typename Item>
void TraceOutput::Gather(Block& block, Item item) {
  constexpr size_t kBlockItems = 2048;
  format::ListOf(block)->push_back(std::move(item));
  if (format::ListOf(block)->size() == kBlockItems) WriteGathered(block);
}

template <typename Block>
void TraceOutput::WriteGathered(Block& block) {
  if (!format::ListOf(block)->empty()) Write(block);
  format::ListOf(block)->clear();
}

void TraceOutput::WriteAllGathered() {
  WriteGathered(notes_);
  WriteGathered(samples_);
  WriteGathered(states_);
}

void TraceOutput::AddNote(format::Note note) { Gather(notes_, std::move(note)); }

void TraceOutput::Add(format::Sample sample) {
  ++totals_.samples;
  Gather(samples_, std::move(sample));
}

void TraceOutput::Add(const format::ThreadState& state) { Gather(states_, state); }

void TraceOutput::AddFunctions(const std::vector<format::Function>& functions) {
  // Small blocks, so that damage to one costs few names.
  constexpr size_t kBlockBytes = size_t{256} << 10;
  format::Functions block;
  size_t bytes = 0;
  for (const format::Function& function : functions) {
    block.functions.push_back(function);
    bytes += function.name.size() + function.symbol.size() + function.file.size() +
             function.module.size();
    if (bytes < kBlockBytes && &function != &functions.back()) continue;
    Write(std::exchange(block, {}));
    bytes = 0;
  }
}

fs::path TraceOutput::SaveSnapshot() {
  constexpr size_t kMostSnapshots = 20;
  if (path_.empty()) Fail("this recording has no file to name a snapshot after; start it with -o");
  fs::path path = fs::absolute(path_);
  do {
    path.replace_filename(fmt::format("{}-{}{}", path_.stem().string(), ++snapshot_number_,
                                      path_.extension().string()));
  } while (fs::exists(path));
  format::TraceWriter writer(CreateForUser(path));
  std::error_code ignored;
  try {
    ring_->WriteTo(writer, NowNs());
  } catch (const Error&) {
    fs::remove(path, ignored);  // On a full disk, stumps must not displace the whole ones.
    throw;
  }
  snapshots_.push_back(path);
  if (snapshots_.size() > kMostSnapshots) {
    fs::remove(snapshots_.front(), ignored);
    snapshots_.pop_front();
  }
  return path;
}

void TraceOutput::Finish(int64_t end_ns) {
  WriteAllGathered();
  if (!has_processes()) return;
  ring_ ? ring_->WriteTo(writer_, end_ns) : writer_.Write(format::CaptureEnd{.ts_ns = end_ns});
  FlushFile();
}

void TraceOutput::Flush() {
  WriteAllGathered();
  if (has_processes() && !ring_) FlushFile();
}

void TraceOutput::FlushFile() {
  writer_.Flush();
  if (staging_path_ && std::rename(staging_path_->c_str(), path_.c_str()) != 0) {
    FailWithErrno("cannot replace {}", path_.string());
  }
  staging_path_.reset();
  totals_.trace_bytes = writer_.size_bytes();
}

}  // namespace hookline::recorder
