#include "kernel/thread_states.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernel/blocked_call.h"

namespace hookline::recorder {
namespace {

using format::RunState;

std::string OtherOf(const scheduler_event& event) {
  const std::string_view name(event.other.name, strnlen(event.other.name, sizeof event.other.name));
  if (name.empty() || event.other.tid == 0) return std::string(name);
  return fmt::format("{} ({})", name, event.other.tid);
}

}  // namespace

void ThreadStates::Begin(pid_t pid, pid_t tid, format::TrackId track, int64_t ts_ns,
                         std::optional<RunState> first, pid_t waker_tid) {
  const format::TrackId waker = TrackOrNone(waker_tid);
  Thread& thread =
      threads_[tid] = {.pid = pid, .state = {.track = track, .ts_ns = ts_ns}, .since_ns = ts_ns};
  if (is_paused_) return;
  if (!first) return AskProc(tid, thread);
  thread.is_known = true;
  thread.state.state = *first;
  thread.state.waker = waker;
  if (first == RunState::kRunnable) thread.switched_running_ns = 0;
}

// A running thread's core is unknown until its next event or sample.
void ThreadStates::AskProc(pid_t tid, Thread& thread) {
  const std::optional<blocked_call> call = ReadBlockedCall(thread.pid, tid);
  const std::optional<char> letter = call ? 'S' : ThreadStateLetter(thread.pid, tid);
  Enter(thread, letter == 'R' ? RunState::kRunning : RunState::kSleeping, NowNs(), 0);
  thread.is_known = letter.has_value();
  thread.since_ns = thread.state.ts_ns;
  thread.switched_running_ns.reset();
  if (letter == 'R') return;
  if (call) thread.state.cause = CauseOf(*call);
  Block(tid, thread, std::nullopt);
}

void ThreadStates::End(pid_t tid, int64_t ts_ns) {
  const auto found = threads_.find(tid);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  Write(thread, ts_ns);
  // Each thread's timer starts anew, so brief ones would have no share of a profile at all.
  constexpr int64_t kBriefPeriods = 8;
  if (thread.unsampled_ns > 0 && thread.running_ns < kBriefPeriods * period_ns_) {
    capture_.output.Add(format::Sample{.track = thread.state.track,
                                       .ts_ns = ts_ns,
                                       .duration_ns = thread.unsampled_ns,
                                       .event = format::kUserEvent,
                                       .stack = capture_.stacks().Named("(too brief to sample)")});
  }
  threads_.erase(found);
}

void ThreadStates::NoteCpu(pid_t tid, uint32_t cpu) {
  format::ThreadState& state = threads_.at(tid).state;
  if (state.state == RunState::kRunning) state.cpu = cpu;
}

format::TrackId ThreadStates::TrackOrNone(pid_t tid) const {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? found->second.state.track : 0;
}

void ThreadStates::Write(Thread& thread, int64_t until_ns) {
  format::ThreadState& state = thread.state;
  state.duration_ns = until_ns - state.ts_ns;
  if (state.duration_ns <= 0) return;  // Two cores may disagree a little about the time.
  if (thread.is_known) {
    if (IsBlocked(thread)) thread.blocked.Account(state, period_ns_, capture_.output);
    if (state.state == RunState::kRunning && period_ns_ != 0) {
      thread.running_ns += state.duration_ns;
      thread.unsampled_ns += state.duration_ns;
    }
    capture_.output.Add(state);
  }
  state.ts_ns = until_ns;
}

void ThreadStates::Enter(Thread& thread, RunState state, int64_t ts_ns, uint32_t cpu) {
  // Two of a kind in a row show that events are missing, and so what happened between is unknown.
  if ((state == RunState::kRunning) == (thread.state.state == RunState::kRunning) &&
      !(state == RunState::kRunnable && IsBlocked(thread))) {
    thread.is_known = false;
  }
  if (!IsBlocked(thread)) thread.state.cpu = cpu;
  Write(thread, ts_ns);
  thread.state = {
      .track = thread.state.track, .ts_ns = thread.state.ts_ns, .state = state, .cpu = cpu};
  thread.is_known = true;
}

void ThreadStates::Block(pid_t tid, Thread& thread, const std::optional<blocked_call>& call) {
  thread.blocked.Begin(call);
  if (!std::exchange(thread.awaits_look, true)) to_look_at_.push_back(tid);
}

// Now and then a switch never reaches the probe, and its time follows from the running total.
void ThreadStates::MendMissedSwitch(Thread& thread, const scheduler_event& event) {
  const std::optional<int64_t> before_ns =
      std::exchange(thread.switched_running_ns, event.running_ns);
  const bool is_running = thread.state.state == RunState::kRunning;
  if (!before_ns || !thread.is_known || is_running != (event.kind == SCHEDULER_RUN)) return;
  const int64_t ran_ns = std::clamp<int64_t>(
      event.running_ns - *before_ns, 0, std::max<int64_t>(0, event.ts_ns - thread.state.ts_ns));
  if (is_running)
    return Enter(thread, RunState::kRunnable, thread.state.ts_ns + ran_ns, thread.state.cpu);
  Enter(thread, RunState::kRunning, event.ts_ns - ran_ns, event.cpu);
}

void ThreadStates::Take(const scheduler_event& event) {
  const auto found = threads_.find(event.tid);
  if (found == threads_.end() || event.ts_ns < found->second.since_ns) return;
  Thread& thread = found->second;
  if (event.kind != SCHEDULER_WAKE) MendMissedSwitch(thread, event);
  switch (event.kind) {
    case SCHEDULER_WAKE:
      // No thread ends another's sleep, so that is a timer which struck during a system call.
      thread.early_waker = thread.state.cause != "sleep" ? TrackOrNone(event.other.tid) : 0;
      if (thread.early_waker == thread.state.track) thread.early_waker = 0;
      if (!IsBlocked(thread)) return;
      Enter(thread, RunState::kRunnable, event.ts_ns, thread.state.cpu);
      thread.state.waker = std::exchange(thread.early_waker, 0);
      return;
    case SCHEDULER_RUN:
      if (IsBlocked(thread)) {
        thread.state.state = RunState::kRunnable;
        thread.state.cause.clear();
        thread.state.waker = std::exchange(thread.early_waker, 0);
      }
      // If it goes on at an idle core, whoever took the old one stays the cause.
      if (event.other.name[0] != '\0') thread.state.cause = OtherOf(event);
      return Enter(thread, RunState::kRunning, event.ts_ns, event.cpu);
    case SCHEDULER_PREEMPT:
      Enter(thread, RunState::kRunnable, event.ts_ns, event.cpu);
      thread.state.cause = OtherOf(event);
      return;
    default:
      Enter(thread,
            event.kind == SCHEDULER_SLEEP ? RunState::kSleeping : RunState::kUninterruptible,
            event.ts_ns, event.cpu);
      thread.state.cause = CauseOf(event.call);
      Block(event.tid, thread, event.call);
  }
}

void ThreadStates::TakeSwitch(const PerfRecord& record) {
  const auto found = threads_.find(record.tid);
  if (found == threads_.end() || record.ts_ns < found->second.since_ns) return;
  const uint16_t flags = record.header.misc;
  const RunState state = (flags & PERF_RECORD_MISC_SWITCH_OUT) == 0           ? RunState::kRunning
                         : (flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? RunState::kRunnable
                                                                              : RunState::kSleeping;
  Enter(found->second, state, record.ts_ns, record.cpu);
  if (state == RunState::kSleeping) Block(record.tid, found->second, std::nullopt);
}

void ThreadStates::LookAtBlocked() {
  // About a millisecond's worth, so that the hooks' buffers are not kept waiting.
  constexpr int kMostLooks = 32;
  for (int looks = 0; looks < kMostLooks && !to_look_at_.empty(); to_look_at_.pop_front()) {
    const auto found = threads_.find(to_look_at_.front());
    if (found == threads_.end()) continue;
    auto& [tid, thread] = *found;
    thread.awaits_look = false;
    if (!IsBlocked(thread) || (period_ns_ == 0 && !thread.state.cause.empty())) continue;
    thread.blocked.Look(thread.pid, tid, capture_);
    ++looks;
  }
}

void ThreadStates::Cut(int64_t ts_ns) {
  for (auto& [tid, thread] : threads_) Write(thread, ts_ns);
}

void ThreadStates::Pause(int64_t ts_ns) {
  is_paused_ = true;
  Cut(ts_ns);
  for (auto& [tid, thread] : threads_) thread.is_known = false;
}

void ThreadStates::Resume() {
  is_paused_ = false;
  for (auto& [tid, thread] : threads_) {
    thread.is_known = false;
    AskProc(tid, thread);
  }
}

}  // namespace hookline::recorder
