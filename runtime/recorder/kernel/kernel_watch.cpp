#include "kernel/kernel_watch.h"

#include <sys/resource.h>

#include <csignal>
#include <set>
#include <utility>

#include "losses.h"
#include "proc.h"

namespace hookline::recorder {
namespace {

// It counts nothing, and brings only the records that are asked for beside it.
perf_event_attr QuietEvent() {
  perf_event_attr event{};
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_DUMMY;
  event.exclude_kernel = 1;
  return event;
}

std::string TextAtStartOf(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

KernelWatch::KernelWatch(CaptureState& capture, Probes& uprobes)
    : capture_(capture),
      uprobes_(uprobes),
      sampler_(capture),
      budget_(
          std::max(capture.budget.share() - sampler_.cost_share(), capture.budget.share() / 4)) {
  const KernelOptions& options = capture.options.kernel;
  if (!options.scheduler && sampler_.events().empty() && !uprobes.IsWanted()) return;
  if (const int error = TryPerfEvent(QuietEvent())) {
    capture.options.notify(
        fmt::format("no samples or thread states: perf events are refused ({}); use sudo, or "
                    "`sysctl kernel.perf_event_paranoid=2`",
                    std::generic_category().message(error)));
    return;
  }
  if (options.scheduler) {
    states_.emplace(capture).set_period_ns(sampler_.period_ns());
    try {
      probe_.emplace();
    } catch (const Error& error) {
      capture.options.notify(fmt::format(
          "no wake-ups, and no word of who took a core: BPF is refused ({}); use sudo, on Linux "
          "5.15 or later",
          error.what()));
    }
  }
  std::vector<perf_event_attr> events(kFirstSampled, QuietEvent());
  perf_event_attr& processes = events[kProcesses];
  processes.mmap = processes.mmap2 = processes.comm = processes.comm_exec = processes.task = 1;
  events[kSwitches].context_switch = probe_ ? 0 : 1;
  events.insert(events.end(), sampler_.events().begin(), sampler_.events().end());
  perf_.emplace(std::move(events));
}

bool KernelWatch::Follow(pid_t tid, bool from_next_exec) {
  const int error = perf_->Follow(tid, from_next_exec);
  if (error != 0 && error != ESRCH) {
    capture_.NotifyOnce(fmt::format("some threads have no samples or states: {}{}",
                                    std::generic_category().message(error),
                                    error == ENOMEM   ? "; raise `ulimit -l`"
                                    : error == EMFILE ? "; raise `ulimit -n`"
                                                      : ""));
  }
  is_following_ |= error == 0;
  return error == 0;
}

void KernelWatch::FollowLaunched(pid_t pid) {
  // By now the selectors may have turned out to mean instrumented functions.
  if (!states_ && sampler_.events().empty() && !uprobes_.IsWanted()) perf_.reset();
  if (!perf_ || !Follow(pid, /*from_next_exec=*/true)) return;
  if (probe_) probe_->Follow(pid);
  uprobes_.FollowLaunched(pid);
}

bool KernelWatch::FollowRunning(pid_t pid) {
  if (!perf_) return false;
  // Each thread takes a few descriptors for each core.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  if (probe_) probe_->Follow(pid);

  // A thread that a followed one has started is followed already, as its `fork` record shows.
  std::set<pid_t> tried;
  for (size_t tried_before = SIZE_MAX; std::exchange(tried_before, tried.size()) != tried.size();) {
    const std::vector<pid_t> tids = ListThreads(pid);
    Poll();
    for (const pid_t tid : tids) {
      if (threads_.contains(tid) || !tried.insert(tid).second) continue;
      if (Follow(tid, /*from_next_exec=*/false)) Adopt(pid, tid);
    }
  }
  if (!threads_.empty()) uprobes_.FollowRunning(pid);
  return !threads_.empty();
}

void KernelWatch::Adopt(pid_t pid, pid_t tid) {
  if (!thread_counts_.contains(pid)) capture_.ReadMappings(pid);
  BeginThread(
      pid, tid,
      {.track = capture_.roster.TrackOf(pid, tid), .name = ThreadName(pid, tid).value_or("")},
      NowNs(), std::nullopt);
}

void KernelWatch::BeginThread(pid_t pid, pid_t tid, Thread thread, int64_t ts_ns,
                              std::optional<format::RunState> first, pid_t parent_tid) {
  thread.pid = pid;
  thread.process = capture_.roster.ProcessOf(pid);
  if (states_) states_->Begin(pid, tid, thread.track, ts_ns, first, parent_tid);
  if (states_ && !is_following_switches_) states_->Forget(tid);
  threads_[tid] = std::move(thread);
  ++thread_counts_[pid];
}

void KernelWatch::EndThread(pid_t tid, int64_t ts_ns) {
  const auto ended = threads_.extract(tid);
  if (ended.empty()) return;
  const pid_t pid = ended.mapped().pid;
  if (states_) states_->End(tid, ts_ns);
  capture_.roster.NoteExit(ended.mapped().process, tid, ts_ns);
  uprobes_.NoteThreadExit(ended.mapped().process, tid, ended.mapped().name, ts_ns);
  if (--thread_counts_[pid] != 0) return;
  uprobes_.NoteProcessExit(pid);
  thread_counts_.erase(pid);
  capture_.roster.NoteExit(pid, ended.mapped().process);
  capture_.stacks().Forget(pid);
}

void KernelWatch::TakeMapping(const PerfRecord& record) {
  std::string_view body = record.body.substr(2 * sizeof(pid_t));
  stacks::Mapping mapping = {.begin = TakeField(body)};
  mapping.end = mapping.begin + TakeField(body);
  mapping.offset = TakeField(body);
  TakeField(body);  // The device.
  mapping.inode = TakeField(body);
  TakeField<std::array<uint64_t, 2>>(
      body);  // The inode's generation, and the protection and flags.
  mapping.path = TextAtStartOf(body);
  NoteMapping(record.pid, std::move(mapping), record.ts_ns);
}

void KernelWatch::NoteMapping(pid_t pid, stacks::Mapping mapping, int64_t ts_ns) {
  uprobes_.NoteMapping(pid, mapping, ts_ns);
  capture_.stacks().NoteMapping(pid, std::move(mapping));
}

void KernelWatch::TakeName(const PerfRecord& record) {
  std::string_view body = record.body;
  const auto [pid, tid] = TakeField<std::array<pid_t, 2>>(body);
  const std::string name = TextAtStartOf(body);
  if ((record.header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) {
    const auto found = threads_.find(tid);
    if (found == threads_.end()) return;
    found->second.name = name;
    return capture_.roster.NoteName(found->second.process, tid, name);
  }
  // Whichever thread called `exec`, it now has the process's id, and the others have exited.
  const auto caller =
      threads_.contains(tid)
          ? threads_.find(tid)
          : std::ranges::find(threads_, pid, [](auto& item) { return item.second.pid; });
  if (caller != threads_.end()) EndThread(caller->first, record.ts_ns);
  BeginThread(pid, tid,
              {.track = capture_.roster.NoteBirth(pid, tid, name, record.ts_ns), .name = name},
              record.ts_ns, format::RunState::kRunning);
  if (states_) states_->NoteCpu(tid, record.cpu);
}

void KernelWatch::TakeFork(const PerfRecord& record) {
  std::string_view body = record.body;
  const auto [pid, parent_pid, tid, parent_tid] = TakeField<std::array<pid_t, 4>>(body);
  if (record.header.type == PERF_RECORD_EXIT) return EndThread(tid, record.ts_ns);
  EndThread(tid, record.ts_ns);  // A namesake whose exit was dropped.
  const auto parent = threads_.find(parent_tid);
  const std::string name = parent != threads_.end() ? parent->second.name : "";
  if (pid != parent_pid) uprobes_.NoteFork(pid, parent_pid, record.ts_ns);
  if (pid != parent_pid) capture_.stacks().NoteFork(pid, parent_pid);
  BeginThread(pid, tid,
              {.track = capture_.roster.NoteBirth(pid, tid, name, record.ts_ns), .name = name},
              record.ts_ns, format::RunState::kRunnable, parent_tid);
}

void KernelWatch::Take(const PerfRecord& record) {
  switch (record.header.type) {
    case PERF_RECORD_SAMPLE:
      if (!threads_.contains(record.tid) && ThreadName(record.pid, record.tid)) {
        Adopt(record.pid, record.tid);
      }
      if (const auto found = threads_.find(record.tid);
          found != threads_.end() && record.event >= kFirstSampled) {
        Thread& thread = found->second;
        sampler_.Take(record, record.event - kFirstSampled, thread.track, thread.last_fault_ns);
        if (states_ && record.event == kFirstSampled) states_->NoteClockSample(record.tid);
        if (states_) states_->NoteCpu(record.tid, record.cpu);
      }
      return;
    case PERF_RECORD_SWITCH:
      if ((record.header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) budget_.CountSwitch(record.cpu);
      if (states_ && is_following_switches_) states_->TakeSwitch(record);
      return;
    case PERF_RECORD_MMAP2:
      return TakeMapping(record);
    case PERF_RECORD_COMM:
      return TakeName(record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      return TakeFork(record);
    case PERF_RECORD_LOST: {
      std::string_view body = record.body.substr(sizeof(uint64_t));
      lacks_records_ = true;
      return NoteDropped(TakeField(body), record.ts_ns);
    }
    default:
      return;
  }
}

void KernelWatch::NoteDropped(uint64_t events, int64_t until_ns) {
  if (events == 0) return;
  const int64_t ts_ns = std::min(std::max(polled_ns_, dropped_until_ns_), until_ns);
  dropped_until_ns_ = std::max(dropped_until_ns_, until_ns);
  capture_.output.AddLoss({.ts_ns = ts_ns,
                           .duration_ns = until_ns - ts_ns,
                           .events = events,
                           .reason = format::LossReason::kKernelDropped});
}

void KernelWatch::Poll() {
  if (!perf_) return;
  const int64_t now_ns = NowNs();
  std::deque<scheduler_event> none;
  std::deque<scheduler_event>& events = probe_ ? probe_->Read() : none;
  uprobes_.Fetch();
  const auto schedule_until = [&](int64_t ts_ns) {
    uprobes_.TakeHitsUntil(ts_ns);
    for (; !events.empty() && events.front().ts_ns <= ts_ns; events.pop_front()) {
      if (events.front().kind == SCHEDULER_RUN) budget_.CountSwitch(events.front().cpu);
      if (is_following_switches_) states_->Take(events.front());
    }
  };
  perf_->Drain(now_ns, [&](const PerfRecord& record) {
    schedule_until(record.ts_ns);
    Take(record);
  });
  schedule_until(now_ns);
  if (probe_) NoteDropped(probe_->TakeDropped(), now_ns);
  polled_ns_ = now_ns;
  CatchUp(now_ns);
  FollowPauses(now_ns);
  capture_.budget.SetKernelShare((is_following_ && wants_samples_ ? sampler_.cost_share() : 0) +
                                 budget_.spent_share());
  if (states_) states_->LookAtBlocked();
}

// What was dropped may have told of new code, or of a thread's end.
void KernelWatch::CatchUp(int64_t now_ns) {
  constexpr int64_t kLeastIntervalNs = 200'000'000;
  if (!lacks_records_ || now_ns - caught_up_ns_ < kLeastIntervalNs) return;
  lacks_records_ = false;
  caught_up_ns_ = now_ns;
  std::vector<pid_t> gone;
  for (const auto& [tid, thread] : threads_) {
    if (tgkill(thread.pid, tid, 0) != 0 && errno == ESRCH) gone.push_back(tid);
  }
  for (const pid_t tid : gone) {
    if (states_) states_->Forget(tid);
    EndThread(tid, now_ns);
  }
  for (const auto& [pid, count] : thread_counts_) {
    for (stacks::Mapping& mapping : stacks::ReadMappings(ProcessEntry(pid, ""))) {
      if (!capture_.stacks().Knows(pid, mapping)) NoteMapping(pid, std::move(mapping), now_ns);
    }
  }
}

void KernelWatch::FollowPauses(int64_t now_ns) {
  const bool is_resting = budget_.IsResting(now_ns);
  if (is_resting) {
    capture_.NotifyOnce(
        "threads switch so often that samples and states rest at times, to keep within --budget");
  }
  if (std::exchange(is_following_switches_, !is_resting) == is_resting) {
    perf_->SetEnabled(kSwitches, !is_resting);
    if (probe_) probe_->SetPaused(is_resting);
    if (states_) is_resting ? states_->Pause(now_ns) : states_->Resume();
  }
  const bool samples = wants_samples_ && !is_resting;
  if (std::exchange(is_sampling_, samples) == samples) return;
  for (size_t i = 0; i < sampler_.events().size(); ++i) {
    perf_->SetEnabled(kFirstSampled + i, samples);
  }
  if (states_) states_->Cut(now_ns);
  if (states_) states_->set_period_ns(samples ? sampler_.period_ns() : 0);
  if (samples)
    AddLossUntilNow(capture_.output, format::LossReason::kKernelPaused, paused_since_ns_);
  paused_since_ns_ = now_ns;
}

// Twice in a row, since a process is listed a little before its `fork` is read and after its exit.
void KernelWatch::NoteUnwatched(const std::vector<ProcessStatus>& descendants) {
  if (!is_following_) return;
  const std::set<pid_t> before = std::exchange(unwatched_, {});
  for (const ProcessStatus& process : descendants) {
    const pid_t pid = process.pid;
    if (thread_counts_.contains(pid) || CommandLine(pid).value_or("").empty()) continue;
    unwatched_.insert(pid);
    if (!before.contains(pid)) continue;
    capture_.NotifyOnce(fmt::format(
        "the kernel gives no samples or states of {}, as for a program that is set-user-ID, has "
        "capabilities or is unreadable",
        ThreadName(pid, pid).value_or("a process")));
  }
}

void KernelWatch::SetSampling(bool is_on) {
  if (!perf_ || sampler_.events().empty()) Fail("this recording has no sampling");
  wants_samples_ = is_on;
  Poll();
}

void KernelWatch::Cut() {
  Poll();
  Poll();  // To a time after the first one's look at the blocked threads.
  if (states_) states_->Cut(polled_ns_);
}

void KernelWatch::Finish() {
  Cut();
  if (!is_sampling_) {
    AddLossUntilNow(capture_.output, format::LossReason::kKernelPaused, paused_since_ns_);
  }
  perf_.reset();
  probe_.reset();
}

}  // namespace hookline::recorder
