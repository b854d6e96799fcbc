#include "recorder.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "proc.h"

namespace hookline::recorder {
namespace {

// The pool holds about 13 ms of one thread at full speed, so a sleep is never felt.
constexpr int64_t kBusySleepNs = 1'000'000;
constexpr int64_t kIdleSleepNs = 4'000'000;

// These bound what a killed recorder loses, and the memory of many threads' unfinished blocks.
constexpr int64_t kFlushEveryNs = 200'000'000;
constexpr size_t kFlushEveryEvents = size_t{4} << 20;

// Soon enough to save a long run from a typo, late enough for start-up to have loaded its
// libraries.
constexpr int64_t kReportMissesAfterNs = 2'000'000'000;

std::string NameOf(abi::Clock clock) {
  if (clock == abi::Clock::kMonotonic) return "monotonic";
  return abi::kThisMachine == abi::Machine::kX86 ? "tsc" : "cntvct";
}

}  // namespace

Recorder::Recorder(const Options& options) : capture_(options), flushed_ns_(NowNs()) {
  const auto unix_time = std::chrono::system_clock::now().time_since_epoch();
  capture_.output.Write(
      format::Capture{.start_ns = NowNs(),
                      .unix_time_ns = std::chrono::nanoseconds(unix_time).count(),
                      .clock = NameOf(capture_.preferred_clock),
                      .frame_mode = options.frame ? options.frame->mode : format::FrameMode::kNone,
                      .frame_selector = options.frame ? options.frame->selector.text() : ""});
}

void Recorder::Attach(pid_t pid) {
  for (const int32_t id : MappedSegments(pid)) {
    std::optional<Segment> control = AttachControl(id);
    if (!control || control->Status().shm_cpid != pid) continue;
    processes_.emplace_back(std::move(*control), lobby_, capture_);
    return;
  }
  Fail(
      "process {} has no instrumented code, or is in another IPC namespace; build it with the flag "
      "that `hookline flags` prints",
      pid);
}

void Recorder::WelcomeCallers() {
  for (const int32_t id : lobby_.TakeCallers()) {
    if (std::ranges::count(processes_, id, &RecordedProcess::control_id) != 0) continue;
    if (std::optional<Segment> control = AttachControl(id)) {
      processes_.emplace_back(std::move(*control), lobby_, capture_);
    }
  }
}

void Recorder::Step() {
  capture_.counter.Steer();
  WelcomeCallers();
  const int64_t start_ns = NowNs();
  size_t events = 0;
  for (auto process = processes_.begin(); process != processes_.end();) {
    const bool ended = process->HasEnded();
    events += process->Poll();
    if (ended) process->Finish();
    process = ended ? processes_.erase(process) : std::next(process);
  }

  const bool is_first = first_process_ns_ == 0 && capture_.output.totals().processes != 0;
  if (is_first) first_process_ns_ = start_ns;
  unflushed_events_ += events;
  if (is_first || unflushed_events_ >= kFlushEveryEvents ||
      start_ns - flushed_ns_ >= kFlushEveryNs) {
    Flush();
  }
  if (first_process_ns_ != 0 && start_ns - first_process_ns_ > kReportMissesAfterNs) ReportMisses();

  const int64_t sleep_ns = (events != 0 ? kBusySleepNs : kIdleSleepNs) - (NowNs() - start_ns);
  if (sleep_ns > 0) lobby_.Sleep(sleep_ns);
}

void Recorder::Flush() {
  for (RecordedProcess& process : processes_) process.Flush();
  capture_.output.Flush();
  flushed_ns_ = NowNs();
  unflushed_events_ = 0;
}

void Recorder::ReportMisses() {
  if (std::exchange(reported_misses_, true)) return;
  for (const std::string& message : capture_.selection.Misses(capture_.catalog.functions())) {
    capture_.options.notify(message);
  }
}

Totals Recorder::Finish() {
  for (; !processes_.empty(); processes_.pop_front()) processes_.front().Finish();
  capture_.output.Write(format::CaptureEnd{.ts_ns = NowNs()});
  capture_.output.Flush();
  if (capture_.output.totals().processes != 0) ReportMisses();
  return capture_.output.totals();
}

}  // namespace hookline::recorder
