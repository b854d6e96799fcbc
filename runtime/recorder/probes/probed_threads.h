#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "capture_state.h"
#include "events/timeline.h"
#include "probes/probe_event.h"
#include "probes/probe_site.h"

namespace hookline::recorder {

// A thread's hits, waiting for their turn among its hooks' events.
struct ProbedThread {
  // Gives `timeline` those up to this reading of `clock`, and returns how many.
  size_t Feed(uint64_t until_ticks, abi::Clock clock, const TickScale& scale,
              const std::function<Timeline&()>& timeline);
  // The first of the hooks' events, and some more of those that come before any hit.
  [[nodiscard]] std::span<const abi::Event> BeforeNextHit(std::span<const abi::Event> events,
                                                          abi::Clock clock) const;

  pid_t pid = 0;
  std::string name;
  std::deque<ProbeHit> hits;
  std::unique_ptr<Timeline> own;  // Until the thread runs a hook.
  bool has_reader = false;
  bool is_unflushed = false;
  int64_t ended_ns = INT64_MAX;
  ProbeHit last_hit;
  uint64_t last_cookie = 0;
};

// Sorts hits by thread, and writes the zones of the threads that run no hooks.
class ProbedThreads {
 public:
  // `poll_kernel` leads to `Add` and `NoteExit` for all that has happened so far.
  ProbedThreads(CaptureState& capture, std::function<void()> poll_kernel)
      : capture_(capture), poll_kernel_(std::move(poll_kernel)) {}

  // Before each round of `Add`.
  void ReadClocks();
  void Add(const probe_event& event, const ProbeSite& site);
  // `dropped` counts from the start of the capture.
  void NoteDropped(uint32_t dropped, int64_t until_ns);
  void NoteExit(format::ProcessId process, pid_t tid, const std::string& name, int64_t ts_ns);

  // For the reader of a thread's hooks, which from now on takes its hits. Null if it has had none.
  std::shared_ptr<ProbedThread> Adopt(format::ProcessId process, pid_t tid);
  void CatchUp() const { poll_kernel_(); }

  // Each thread that ran a hook before this time must have been adopted. Returns the hits taken.
  size_t Feed(int64_t until_ns);
  void Flush();
  void Finish(int64_t ts_ns);

 private:
  using Key = std::pair<format::ProcessId, pid_t>;

  [[nodiscard]] uint64_t CounterAt(int64_t ts_ns) const;
  Timeline& TimelineOf(Key key, ProbedThread& thread);

  CaptureState& capture_;
  std::function<void()> poll_kernel_;
  std::map<Key, std::shared_ptr<ProbedThread>> threads_;
  ClockReading now_ = ReadBoth(abi::Clock::kCounter);
  ClockReading recent_ = now_;
  ClockReading earlier_ = now_;
  uint32_t dropped_ = 0;
  int64_t last_ns_ = 0;
};

}  // namespace hookline::recorder
