#include "kernel/kernel_watch.h"

#include <sys/resource.h>

#include <set>
#include <utility>

#include "output/losses.h"
#include "system/proc.h"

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
      if (threads_.Find(tid) != nullptr || !tried.insert(tid).second) continue;
      if (Follow(tid, /*from_next_exec=*/false)) threads_.Adopt(pid, tid);
    }
  }
  if (!threads_.empty()) uprobes_.FollowRunning(pid);
  return !threads_.empty();
}

void KernelWatch::TakeSample(const PerfRecord& record) {
  if (threads_.Find(record.tid) == nullptr && ThreadName(record.pid, record.tid)) {
    threads_.Adopt(record.pid, record.tid);
  }
  KernelThreads::Thread* thread = threads_.Find(record.tid);
  if (thread == nullptr || record.event < kFirstSampled) return;
  sampler_.Take(record, record.event - kFirstSampled, thread->track, thread->last_fault_ns);
  if (states_ && record.event == kFirstSampled) states_->NoteClockSample(record.tid);
  if (states_) states_->NoteCpu(record.tid, record.cpu);
}

void KernelWatch::Take(const PerfRecord& record) {
  switch (record.header.type) {
    case PERF_RECORD_SAMPLE:
      return TakeSample(record);
    case PERF_RECORD_SWITCH:
      if ((record.header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) budget_.CountSwitch(record.cpu);
      if (states_ && is_following_switches_) states_->TakeSwitch(record);
      return;
    case PERF_RECORD_MMAP2:
      return threads_.TakeMapping(record);
    case PERF_RECORD_COMM:
      return threads_.TakeName(record);
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      return threads_.TakeFork(record);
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

void KernelWatch::CatchUp(int64_t now_ns) {
  constexpr int64_t kLeastIntervalNs = 200'000'000;
  if (!lacks_records_ || now_ns - caught_up_ns_ < kLeastIntervalNs) return;
  lacks_records_ = false;
  caught_up_ns_ = now_ns;
  threads_.CatchUp(now_ns);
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
void KernelWatch::NoteDescendants(const std::vector<ProcessStatus>& living) {
  constexpr int64_t kLeastIntervalNs = 50'000'000;
  const int64_t now_ns = NowNs();
  if (!is_following_ || now_ns - std::exchange(listed_ns_, now_ns) < kLeastIntervalNs) return;
  const std::set<pid_t> before = std::exchange(unwatched_, {});
  for (const ProcessStatus& process : living) {
    const pid_t pid = process.pid;
    if (threads_.HasProcess(pid) || CommandLine(pid).value_or("").empty()) continue;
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

void KernelWatch::Finish(int64_t /*ts_ns*/) {
  Cut();
  if (!is_sampling_) {
    AddLossUntilNow(capture_.output, format::LossReason::kKernelPaused, paused_since_ns_);
  }
  perf_.reset();
  probe_.reset();
}

}  // namespace hookline::recorder
