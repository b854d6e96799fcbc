#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace hookline::core {

// Frames that took far longer than the rest, by index.
struct Spikes {
  int64_t typical_dur = 0;
  std::vector<size_t> periodic;  // In order of time.
  int64_t period_frames = 0;
  int64_t period_dur = 0;
  std::vector<size_t> others;  // The slowest first.
};

// Takes each frame's start and length, in order of time.
Spikes FindSpikes(std::span<const int64_t> times, std::span<const int64_t> durs);

}  // namespace hookline::core
