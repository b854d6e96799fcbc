#pragma once

// What the waits that a capture states and those that the kernel saw have in common.

#include <functional>
#include <string>

#include "analysis/profiler.h"

namespace hookline::db {

// Like stretches of time, as means a frame: `before` in typical frames and `after` in slow ones.
struct WaitGroup {
  core::BeforeAfter dur;
  core::BeforeAfter count;
  core::Window longest;  // In the slow frames.

  void Add(double core::BeforeAfter::* side, double weight, const core::Window& part,
           int64_t times = 1) {
    const int64_t part_dur = part.to_ts - part.from_ts;
    dur.*side += weight * static_cast<double>(part_dur);
    count.*side += weight * static_cast<double>(times);
    if (side == &core::BeforeAfter::after && part_dur > longest.to_ts - longest.from_ts)
      longest = part;
  }
};

// The window's thread, and its zone in the middle of it. `otherwise` may name a place outside
// zones.
std::string DescribeHolder(const Connection& connection, Profiler& profiler,
                           const core::Window& window,
                           const std::function<std::string()>& otherwise = nullptr);

}  // namespace hookline::db
