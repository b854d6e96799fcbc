#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hookline::core {

// What a frame must exceed to be a spike. Where frames vary widely as a rule, as requests do, twice
// the median is nothing special.
inline int64_t SpikeThreshold(int64_t p25_dur, int64_t p50_dur, int64_t p75_dur) {
  const auto median = static_cast<double>(p50_dur);
  const double spread = static_cast<double>(p75_dur) - static_cast<double>(p25_dur);
  return static_cast<int64_t>(std::clamp(median + std::max(median, 5 * spread), 0.0, 4e18));
}

// Spikes that recur at one interval of frames or of time.
struct Rhythm {
  std::vector<size_t> indexes;  // Empty if there is none.
  int64_t period_frames = 0;
  int64_t period_dur = 0;
};

// Takes each spike's frame number and start, in order.
Rhythm FindRhythm(std::span<const int64_t> numbers, std::span<const int64_t> times);

}  // namespace hookline::core
