#include "recorder.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "control/find_program.h"
#include "output/losses.h"

namespace hookline::recorder {
namespace {

// The pool holds about 13 ms of one thread at full speed, so a sleep is never felt.
constexpr int64_t kBusySleepNs = 1'000'000;
constexpr int64_t kIdleSleepNs = 4'000'000;
constexpr int64_t kWatchingSleepNs = 50'000;
// Fewer in a round, as a GPU layer sends, are not worth waking for unless the budget may mute them.
constexpr size_t kBusyEvents = 1024;

// These bound what a killed recorder loses, and the memory of many threads' unfinished blocks.
constexpr int64_t kFlushEveryNs = 200'000'000;
constexpr size_t kFlushEveryEvents = size_t{4} << 20;

// Soon enough to save a long run from a typo, late enough for start-up to have loaded its
// libraries.
constexpr int64_t kReportMissesAfterNs = 2'000'000'000;

// How long to wait for the names of sampled code. At the end, no program is kept waiting.
constexpr int64_t kSnapshotPatienceNs = 5'000'000;
constexpr int64_t kLastPatienceNs = 60'000'000'000;

std::string NameOf(abi::Clock clock) {
  if (clock == abi::Clock::kMonotonic) return "monotonic";
  return abi::kThisMachine == abi::Machine::kX86 ? "tsc" : "cntvct";
}

}  // namespace

Recorder::Recorder(const Options& options)
    : capture_(options),
      probes_(capture_, [this] { kernel_.Poll(); }),
      kernel_(capture_, probes_),
      flushed_ns_(NowNs()) {
  const auto unix_time = std::chrono::system_clock::now().time_since_epoch();
  capture_.output.Write(
      format::Capture{.start_ns = NowNs(),
                      .unix_time_ns = std::chrono::nanoseconds(unix_time).count(),
                      .clock = NameOf(capture_.preferred_clock),
                      .frame_mode = options.frame ? options.frame->mode : format::FrameMode::kNone,
                      .frame_selector = options.frame ? options.frame->selector.text() : "",
                      .zone_cost_ps = static_cast<uint32_t>(capture_.zone_cost_ns * 1000)});
}

void Recorder::Attach(pid_t pid) {
  if (capture_.options.heap_library) {
    Fail("the heap can be recorded only from a program's start; give --heap with -- COMMAND");
  }
  usage_.StartFromNow(pid);
  if (!ControlOf(pid) && kernel_.FollowRunning(pid)) return;
  processes_.emplace_back(FindControl(pid), lobby_, capture_);
  kernel_.FollowRunning(pid);
}

void Recorder::Expect(pid_t pid, uid_t user) {
  lobby_.segment().GiveTo(user);
  kernel_.FollowLaunched(pid);
}

void Recorder::WelcomeCallers() {
  if (const int64_t given_up_ns = lobby_.TakeGivenUpNs(); given_up_ns > 0) {
    AddLossUntilNow(capture_.output, format::LossReason::kPaused, given_up_ns);
  }
  if (lobby_.TakeCallersWithoutSegment()) {
    NoteUnfollowed(capture_, flushed_ns_,
                   "a process is not recorded: it could not create System V shared memory "
                   "(`ipcs -l` shows the limits)");
  }
  for (const int32_t id : lobby_.TakeCallers()) {
    if (!Answer(id, [this](const Request& request) { return Serve(request); })) {
      Welcome(id, flushed_ns_);
    }
  }
}

// One process that cannot be recorded does not end the recording of the others.
void Recorder::Welcome(int32_t control_id, int64_t since_ns) {
  if (refused_controls_.contains(control_id) ||
      std::ranges::count(processes_, control_id, &RecordedProcess::control_id) != 0) {
    return;
  }
  try {
    std::optional<Segment> control = AttachControl(control_id);
    if (!control) return;
    const int32_t awaited = control->As<abi::Control>().lobby;
    const bool is_late = awaited != lobby_id();
    if (is_late && SegmentExists(awaited)) return;  // A recorder that the program itself started.
    kernel_.Poll();                                 // For its `fork` or `exec`, which came first.
    probes_.Update(/*waits=*/true);
    const pid_t pid = processes_.emplace_back(std::move(*control), lobby_, capture_).pid();
    newcomers_.push_back(pid);
    if (is_late) {
      NoteUnfollowed(
          capture_, since_ns,
          fmt::format("process {} did not find the recorder, so its start is missing", pid));
    }
  } catch (const Error& error) {
    refused_controls_.insert(control_id);
    NoteUnfollowed(capture_, since_ns, fmt::format("a process is not recorded: {}", error.what()));
  }
}

void Recorder::SeekStrays(const std::vector<ProcessStatus>& descendants, int64_t since_ns) {
  for (Collector* collector : collectors_) collector->NoteDescendants(descendants);
  std::set<pid_t> unrecorded;
  for (const ProcessStatus& process : descendants) unrecorded.insert(process.pid);
  for (const RecordedProcess& process : processes_) unrecorded.erase(process.pid());
  if (unrecorded.empty()) return;

  for (const auto [id, creator] : SegmentsOfSize(abi::Control::kSegmentBytes)) {
    if (unrecorded.contains(creator)) Welcome(id, since_ns);
  }
  for (const pid_t pid : unrecorded) {
    if (!IsInstrumentedInAnotherIpcNamespace(pid)) continue;
    NoteUnfollowed(capture_, since_ns,
                   fmt::format("process {} is not recorded: it is in another IPC namespace", pid));
  }
}

size_t Recorder::Poll() {
  const int64_t start_ns = NowNs();
  size_t events = 0;
  for (auto process = processes_.begin(); process != processes_.end();) {
    const bool ended = process->HasEnded();
    events += process->Poll();
    if (ended) process->Finish();
    process = ended ? processes_.erase(process) : std::next(process);
  }
  events += probes_.Feed(start_ns);
  if (capture_.flight) capture_.flight->EndRound();
  return events;
}

std::string Recorder::SaveSnapshot() {
  FlushWhole(kSnapshotPatienceNs);
  capture_.flight->NoteSaved(NowNs());
  return capture_.output.SaveSnapshot();
}

// A full disk costs this snapshot, and not the later ones.
void Recorder::SaveIfDue() {
  if (!capture_.flight || !capture_.flight->IsSaveDue(NowNs())) return;
  try {
    capture_.options.notify("saved " + SaveSnapshot());
  } catch (const Error& error) {
    capture_.options.notify(error.what());
  }
}

void Recorder::Step() {
  capture_.counter.Steer();
  WelcomeCallers();
  const int64_t start_ns = NowNs();
  capture_.budget.RetryIfDue(start_ns);
  const size_t events = Poll();
  if (start_ns - collected_ns_ >= kBusySleepNs) {
    collected_ns_ = start_ns;
    for (Collector* collector : collectors_) collector->Poll();
  }
  SaveIfDue();

  const bool is_first = first_process_ns_ == 0 && capture_.output.totals().processes != 0;
  if (is_first) first_process_ns_ = start_ns;
  unflushed_events_ += events;
  if (is_first || unflushed_events_ >= kFlushEveryEvents ||
      start_ns - flushed_ns_ >= kFlushEveryNs) {
    Flush();
  }
  if (first_process_ns_ != 0 && start_ns - first_process_ns_ > kReportMissesAfterNs) ReportMisses();

  const bool watching = capture_.selection.uses_budget() && capture_.budget.IsWatching(start_ns);
  const bool is_busy = events >= kBusyEvents || capture_.budget.TakeHasJudgedZones() ||
                       capture_.probed_threads != nullptr;
  const int64_t round_ns = watching ? kWatchingSleepNs : is_busy ? kBusySleepNs : kIdleSleepNs;
  const int64_t sleep_ns = round_ns - (NowNs() - start_ns);
  if (sleep_ns > 0) lobby_.Sleep(sleep_ns);
}

void Recorder::Flush() {
  for (RecordedProcess& process : processes_) process.Flush();
  for (Collector* collector : collectors_) collector->Flush();
  WriteNames(0);
  capture_.roster.Tidy();
  if (capture_.flight) capture_.output.KeepFrom(capture_.flight->KeepFromNs(NowNs()));
  capture_.output.Flush();
  flushed_ns_ = NowNs();
  unflushed_events_ = 0;
}

// With the states that have not ended, and the names that can be found in this time.
void Recorder::FlushWhole(int64_t patience_ns) {
  kernel_.Cut();
  WriteNames(patience_ns);
  Flush();
}

void Recorder::WriteNames(int64_t patience_ns) {
  if (!capture_.stacks_in_use) return;
  const stacks::Names names = capture_.stacks().TakeNames(patience_ns);
  if (!names.locations.items.empty()) capture_.output.Write(names.locations);
  for (const format::Disassembly& listing : names.disassemblies) capture_.output.Write(listing);
  if (!names.failure.empty()) capture_.NotifyOnce(names.failure);
}

void Recorder::ReportMisses() {
  if (std::exchange(reported_misses_, true)) return;
  const auto describe = [this](const Selector& selector) {
    return probes_.DescribeMiss(selector, /*is_live=*/false);
  };
  for (const std::string& message : capture_.selection.Misses(capture_.catalog, describe)) {
    capture_.options.notify(message);
  }
  if (capture_.flight && capture_.flight->LacksFrames()) {
    capture_.options.notify(
        "no frame has ended, and --keep-last N and --save-over go by frames; give --frame FUNC");
  }
}

Totals Recorder::Finish() {
  const int64_t last_hits_ns = NowNs();
  for (; !processes_.empty(); processes_.pop_front()) processes_.front().Finish();
  for (Collector* collector : collectors_) collector->Finish(last_hits_ns);
  if (capture_.options.heap_library && !capture_.has_seen_heap) {
    capture_.options.notify(
        "the heap is not recorded: the program loaded no preloaded library; it is linked "
        "statically, is set-user-ID, or is for another machine");
  }
  is_finished_ = true;
  if (capture_.flight) {
    capture_.flight->EndRound();
    Flush();
  }
  const int64_t end_ns = NowNs();
  WriteNames(kLastPatienceNs);
  capture_.output.Finish(end_ns);
  if (capture_.output.has_processes()) ReportMisses();
  Totals totals = capture_.output.totals();
  totals.muted_functions = capture_.budget.muted_ever();
  return totals;
}

}  // namespace hookline::recorder
