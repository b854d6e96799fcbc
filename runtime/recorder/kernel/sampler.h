#pragma once

#include <string>
#include <vector>

#include "capture_state.h"
#include "kernel/perf_events.h"

namespace hookline::recorder {

// Which events are sampled, and what their records become.
class Sampler {
 public:
  // Throws `Error` for a counter that is unknown, or that this machine lacks.
  explicit Sampler(CaptureState& capture);

  // `event` is one of these.
  [[nodiscard]] const std::vector<perf_event_attr>& events() const { return events_; }
  void Take(const PerfRecord& record, size_t event, format::TrackId track, int64_t& last_fault_ns);

  [[nodiscard]] int64_t period_ns() const { return period_ns_; }
  // What the samples cost a running thread, as a share of its time.
  [[nodiscard]] double cost_share() const { return cost_share_; }

 private:
  void Add(std::string name, perf_event_attr event);

  CaptureState& capture_;
  int64_t period_ns_ = 0;
  double cost_share_ = 0;
  std::vector<perf_event_attr> events_;
  std::vector<std::string> names_;
};

}  // namespace hookline::recorder
