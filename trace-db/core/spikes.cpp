#include "hookline/core/spikes.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "hookline/core/percentile.h"

namespace hookline::core {
namespace {

constexpr size_t kFewestFrames = 10;
constexpr size_t kFewestPeriodic = 4;

// The spikes that lie one period from another, where the period is the median gap. `places` counts
// frames or time, since either may drive what recurs.
std::vector<size_t> InStep(const std::vector<size_t>& spikes, const std::vector<int64_t>& places) {
  std::vector<int64_t> gaps;
  for (size_t i = 1; i < places.size(); ++i) gaps.push_back(places[i] - places[i - 1]);
  const int64_t period = Percentile(gaps, 60);  // A stray spike splits a gap in two.
  const int64_t slack = period / 20;
  const auto has_spike_near = [&](int64_t place) {
    const auto next = std::ranges::lower_bound(places, place - slack);
    return next != places.end() && *next <= place + slack;
  };
  std::vector<size_t> in_step;
  for (size_t i = 0; i < spikes.size(); ++i) {
    if (has_spike_near(places[i] - period) || has_spike_near(places[i] + period)) {
      in_step.push_back(spikes[i]);
    }
  }
  // By chance, a fifth of them would be. And a burst has a period of one frame, but does not last.
  const bool fills_its_span =
      period > 0 && std::ssize(in_step) * 3 >= 2 * ((places.back() - places.front()) / period);
  if (in_step.size() < kFewestPeriodic || 3 * in_step.size() < 2 * spikes.size() ||
      !fills_its_span) {
    return {};
  }
  return in_step;
}

}  // namespace

Spikes FindSpikes(std::span<const int64_t> times, std::span<const int64_t> durs) {
  Spikes found;
  if (durs.size() < kFewestFrames) return found;
  std::vector<int64_t> values(durs.begin(), durs.end());
  found.typical_dur = Percentile(values, 50);
  for (int64_t& value : values) value = std::abs(value - found.typical_dur);
  // Where frames vary widely as a rule, as requests do, twice the median is nothing special.
  const double least_extra = std::max(static_cast<double>(found.typical_dur),
                                      10 * static_cast<double>(Percentile(values, 50)));
  std::vector<int64_t> indexes;
  std::vector<int64_t> starts;
  for (size_t i = 0; i < durs.size(); ++i) {
    if (static_cast<double>(durs[i] - found.typical_dur) <= least_extra) continue;
    found.others.push_back(i);
    indexes.push_back(static_cast<int64_t>(i));
    starts.push_back(times[i]);
  }

  if (found.others.size() >= kFewestPeriodic) {
    found.periodic = std::max(InStep(found.others, indexes), InStep(found.others, starts),
                              [](const auto& a, const auto& b) { return a.size() < b.size(); });
  }
  std::vector<int64_t> frame_gaps;
  std::vector<int64_t> time_gaps;
  for (size_t i = 1; i < found.periodic.size(); ++i) {
    frame_gaps.push_back(static_cast<int64_t>(found.periodic[i] - found.periodic[i - 1]));
    time_gaps.push_back(times[found.periodic[i]] - times[found.periodic[i - 1]]);
  }
  if (!frame_gaps.empty()) {
    found.period_frames = Percentile(frame_gaps, 50);
    found.period_dur = Percentile(time_gaps, 50);
  }
  if (found.period_frames < 2) found.periodic.clear();
  std::erase_if(found.others,
                [&](size_t i) { return std::ranges::binary_search(found.periodic, i); });
  std::ranges::sort(found.others, [&](size_t a, size_t b) {
    return std::tie(durs[b], a) < std::tie(durs[a], b);
  });
  return found;
}

}  // namespace hookline::core
