#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "events/tick_clock.h"
#include "system/proc.h"

namespace hookline::recorder {

// Waits for processes that may be about to start others. One that sleeps, or stays busy for long,
// is not.
class Afterwait {
 public:
  bool IsOver(const std::vector<ProcessStatus>& left, bool expect_more = false) {
    constexpr int64_t kLongestNs = 2'000'000'000;
    const bool is_busy = expect_more || std::ranges::any_of(left, &ProcessStatus::is_busy);
    quiet_looks_ = is_busy ? 0 : quiet_looks_ + 1;
    // Two, since a single look misses a child that is born, and orphaned, while it is taken.
    return quiet_looks_ >= 2 || NowNs() - start_ns_ > kLongestNs;
  }

 private:
  int64_t start_ns_ = NowNs();
  int quiet_looks_ = 0;
};

}  // namespace hookline::recorder
