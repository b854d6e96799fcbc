#include "events/timeline.h"

#include <utility>

#include "probes/probe_site.h"

namespace hookline::recorder {
namespace {

format::Track Added(format::Track track, Roster& roster) {
  roster.Claim(track);
  return track;
}

}  // namespace

Timeline::Timeline(format::Track track, std::optional<uint32_t> stack_top, CaptureState& capture)
    : capture_(capture),
      track_(Added(std::move(track), capture.roster)),
      pairer_(track_.id, stack_top, capture.output,
              [this](const format::EventRun& run) { Observe(run); }) {}

void Timeline::Observe(const format::EventRun& run) {
  if (!capture_.flight && !capture_.selection.uses_budget()) return;
  thread_local std::vector<format::FunctionId> codes;
  thread_local std::vector<int64_t> times_units;
  run.Decode(codes, times_units);
  if (capture_.flight && !frames_) frames_.emplace(*capture_.flight);
  if (frames_) frames_->Follow(codes, times_units);
  if (capture_.selection.uses_budget()) capture_.budget.Count(codes);
}

void Timeline::Take(const ProbeHit& hit) {
  if (hit.site != nullptr) return probed_calls_.Take(hit, capture_.monotonic.scale(), pairer_);
  if (!probed_calls_.empty()) Break(hit.ts_ns);
}

double Timeline::WeightedZoneCount() const {
  return static_cast<double>(pairer_.zone_count()) +
         static_cast<double>(probed_calls_.cost_ns()) / capture_.zone_cost_ns;
}

void Timeline::Rename(const std::string& name) {
  if (std::exchange(track_.name, name) != name) capture_.output.Write(track_);
}

void Timeline::Break(int64_t ts_ns) {
  pairer_.End(ts_ns);
  probed_calls_.Clear();
  frames_.reset();
}

void Timeline::End(int64_t ts_ns) {
  Break(ts_ns);
  capture_.roster.NoteEnded(track_);
}

}  // namespace hookline::recorder
