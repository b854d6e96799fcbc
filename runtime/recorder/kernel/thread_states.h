#pragma once

#include <sys/types.h>

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>

#include "capture_state.h"
#include "kernel/blocked_stacks.h"
#include "kernel/perf_events.h"
#include "kernel/scheduler_event.h"

namespace hookline::recorder {

// Turns the moments at which threads wake, run and stop into the stretches between them.
class ThreadStates {
 public:
  explicit ThreadStates(CaptureState& capture) : capture_(capture) {}

  // Events of other threads are ignored. Without a `first` state, /proc is asked.
  void Begin(pid_t pid, pid_t tid, format::TrackId track, int64_t ts_ns,
             std::optional<format::RunState> first, pid_t waker_tid = 0);
  void End(pid_t tid, int64_t ts_ns);

  // Its state is unknown until `Resume`.
  void Forget(pid_t tid) { threads_.at(tid).is_known = false; }
  // A thread that was running before it was followed shows its core only so.
  void NoteCpu(pid_t tid, uint32_t cpu);

  void NoteClockSample(pid_t tid) { threads_.at(tid).unsampled_ns -= period_ns_; }

  void Take(const scheduler_event& event);
  // All that is known without privileges.
  void TakeSwitch(const PerfRecord& record);

  // Reads the stacks of threads that have blocked since the last call.
  void LookAtBlocked();
  // Writes each present state so far.
  void Cut(int64_t ts_ns);
  // Events stop here, and then go on from now.
  void Pause(int64_t ts_ns);
  void Resume();

  // How much blocked time makes a sample; 0 for no samples.
  void set_period_ns(int64_t period_ns) { period_ns_ = period_ns; }

 private:
  struct Thread {
    pid_t pid = 0;
    format::ThreadState state;
    int64_t since_ns = 0;  // Earlier events are of a namesake, or older than what /proc said.
    std::optional<int64_t> switched_running_ns;  // The scheduler's total, at its last switch.
    int64_t running_ns = 0;
    int64_t unsampled_ns = 0;  // Of that, what no sample stands for.
    bool is_known = false;
    bool awaits_look = false;
    format::TrackId early_waker = 0;  // Of a wake-up that came while it still had its core.
    BlockedStacks blocked;
  };

  static bool IsBlocked(const Thread& thread) {
    return thread.state.state >= format::RunState::kSleeping;
  }
  void AskProc(pid_t tid, Thread& thread);
  void Write(Thread& thread, int64_t until_ns);
  void Enter(Thread& thread, format::RunState state, int64_t ts_ns, uint32_t cpu);
  void MendMissedSwitch(Thread& thread, const scheduler_event& event);
  void Block(pid_t tid, Thread& thread, const std::optional<blocked_call>& call);
  [[nodiscard]] format::TrackId TrackOrNone(pid_t tid) const;

  CaptureState& capture_;
  std::unordered_map<pid_t, Thread> threads_;
  std::deque<pid_t> to_look_at_;
  int64_t period_ns_ = 0;
  bool is_paused_ = false;
};

}  // namespace hookline::recorder
