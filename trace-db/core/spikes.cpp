#include "hookline/core/spikes.h"

#include <algorithm>

#include "hookline/core/percentile.h"

namespace hookline::core {
namespace {

constexpr size_t kFewestPeriodic = 4;

// The spikes that lie one period from another, where the period is the median gap. `places` counts
// frames or time, since either may drive what recurs.
std::vector<size_t> InStep(std::span<const int64_t> places) {
  std::vector<int64_t> gaps;
  for (size_t i = 1; i < places.size(); ++i) gaps.push_back(places[i] - places[i - 1]);
  const int64_t period = Percentile(gaps, 60);  // A stray spike splits a gap in two.
  const int64_t slack = period / 20;
  const auto has_spike_near = [&](int64_t place) {
    const auto next = std::ranges::lower_bound(places, place - slack);
    return next != places.end() && *next <= place + slack;
  };
  std::vector<size_t> in_step;
  for (size_t i = 0; i < places.size(); ++i) {
    if (has_spike_near(places[i] - period) || has_spike_near(places[i] + period)) {
      in_step.push_back(i);
    }
  }
  // By chance, a fifth of them would be. And bursts have a short period, but not for long.
  const bool fills_its_span =
      period > 0 && std::ssize(in_step) * 3 >= 2 * ((places.back() - places.front()) / period);
  if (in_step.size() < kFewestPeriodic || 3 * in_step.size() < 2 * places.size() ||
      !fills_its_span) {
    return {};
  }
  return in_step;
}

}  // namespace

Rhythm FindRhythm(std::span<const int64_t> numbers, std::span<const int64_t> times) {
  if (numbers.size() < kFewestPeriodic) return {};
  const std::vector<size_t> indexes =
      std::max(InStep(numbers), InStep(times),
               [](const auto& a, const auto& b) { return a.size() < b.size(); });
  if (indexes.empty()) return {};
  const auto period_of = [&indexes](std::span<const int64_t> places) {
    std::vector<int64_t> gaps;
    for (size_t i = 1; i < indexes.size(); ++i)
      gaps.push_back(places[indexes[i]] - places[indexes[i - 1]]);
    return Percentile(gaps, 50);
  };
  // At one frame it is a single slow spell.
  if (period_of(numbers) < 2) return {};
  return {indexes, period_of(numbers), period_of(times)};
}

}  // namespace hookline::core
