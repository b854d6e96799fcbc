#pragma once

#include <sys/types.h>

#include <optional>
#include <set>

#include "capture_state.h"
#include "collector.h"
#include "kernel/kernel_threads.h"
#include "kernel/perf_events.h"
#include "kernel/sampler.h"
#include "kernel/scheduler_probe.h"
#include "kernel/switch_budget.h"
#include "kernel/thread_states.h"
#include "probes/probes.h"

namespace hookline::recorder {

// Follows a process and its descendants through the kernel, instrumented or not: their threads,
// their code, samples of them, and the scheduler.
class KernelWatch : public Collector {
 public:
  // Takes what this user is allowed, and tells what is missing.
  KernelWatch(CaptureState& capture, Probes& uprobes);

  // A child that has yet to call `exec`.
  void FollowLaunched(pid_t pid);
  // False if it is out of reach.
  bool FollowRunning(pid_t pid);

  // Takes what has happened up to now.
  void Poll() override;
  // Also writes the states that have not ended.
  void Cut();
  void Finish(int64_t ts_ns) override;

  // Tells of those that the kernel keeps from this user.
  void NoteDescendants(const std::vector<ProcessStatus>& living) override;

  // Throws `Error` if this recording has no sampling.
  void SetSampling(bool is_on);

 private:
  enum Event : uint8_t { kProcesses, kSwitches, kFirstSampled };

  bool Follow(pid_t tid, bool from_next_exec);
  void Take(const PerfRecord& record);
  void TakeSample(const PerfRecord& record);
  void NoteDropped(uint64_t events, int64_t until_ns);
  void CatchUp(int64_t now_ns);
  void FollowPauses(int64_t now_ns);

  CaptureState& capture_;
  Probes& uprobes_;
  Sampler sampler_;
  std::optional<PerfEvents> perf_;
  std::optional<SchedulerProbe> probe_;
  std::optional<ThreadStates> states_;
  SwitchBudget budget_;
  KernelThreads threads_{capture_, uprobes_, states_};
  int64_t listed_ns_ = 0;
  int64_t polled_ns_ = 0;
  int64_t caught_up_ns_ = 0;
  int64_t dropped_until_ns_ = 0;
  std::set<pid_t> unwatched_;
  bool is_following_ = false;
  bool lacks_records_ = false;
  bool wants_samples_ = true;
  bool is_sampling_ = true;
  bool is_following_switches_ = true;
  int64_t paused_since_ns_ = 0;
};

}  // namespace hookline::recorder
