#pragma once

#include <optional>
#include <string>

#include "capture_state.h"
#include "events/zone_pairer.h"
#include "probes/probe_stack.h"

namespace hookline::recorder {

// The zones of one stack, a thread's own or a fiber's, as a track of the trace.
class Timeline {
 public:
  // A fiber's `stack_top` is unknown.
  Timeline(format::Track track, std::optional<uint32_t> stack_top, CaptureState& capture);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  void Take(const ProbeHit& hit);
  void Rename(const std::string& name);
  // Events were lost here, so the open zones end unfinished.
  void Break(int64_t ts_ns);
  void End(int64_t ts_ns);

  // A probed call counts as the many zones of hooks that cost as much.
  [[nodiscard]] double WeightedZoneCount() const;
  [[nodiscard]] ZonePairer& pairer() { return pairer_; }
  [[nodiscard]] const format::Track& track() const { return track_; }

 private:
  void Observe(const format::EventRun& run);

  CaptureState& capture_;
  format::Track track_;
  ZonePairer pairer_;
  ProbeStack probed_calls_;
  std::optional<FlightPlan::Follower> frames_;
};

}  // namespace hookline::recorder
