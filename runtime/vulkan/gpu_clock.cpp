#include "gpu_clock.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "call.h"

namespace hookline::vulkan {

// A reading that was interrupted shows by its deviation, so the best of a few is taken.
void GpuClock::Calibrate() {
  constexpr int64_t kEveryNs = 250'000'000;
  if (!is_calibrated() || NowNs() - base_ns_ < kEveryNs) return;
  constexpr VkStructureType kTag = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT;
  constexpr std::array<VkCalibratedTimestampInfoEXT, 2> kClocks = {
      {{kTag, nullptr, VK_TIME_DOMAIN_DEVICE_EXT},
       {kTag, nullptr, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}}};
  uint64_t least_deviation_ns = UINT64_MAX;
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::array<uint64_t, 2> times{};
    uint64_t deviation_ns = 0;
    if (read_both_(device_, 2, kClocks.data(), times.data(), &deviation_ns) != VK_SUCCESS ||
        deviation_ns >= least_deviation_ns) {
      continue;
    }
    least_deviation_ns = deviation_ns;
    base_ticks_ = times[0];
    base_ns_ = static_cast<int64_t>(times[1]);
  }
}

// The estimate starts as early as can be, and moves only when it must. It settles where the
// quickest submission seems to have been queued for no time.
void GpuClock::Constrain(uint64_t ticks, uint32_t valid_bits, int64_t earliest_ns,
                         int64_t latest_ns) {
  if (is_calibrated()) return;
  const int64_t ns = base_ns_ != 0 ? ToNs(ticks, valid_bits) : earliest_ns;
  base_ns_ = std::clamp(ns, earliest_ns, std::max(earliest_ns, latest_ns));
  base_ticks_ = ticks;
}

int64_t GpuClock::ToNs(uint64_t ticks, uint32_t valid_bits) const {
  const uint32_t spare_bits = 64 - valid_bits;
  const int64_t since = static_cast<int64_t>((ticks - base_ticks_) << spare_bits) >> spare_bits;
  return base_ns_ + std::llround(static_cast<double>(since) * tick_ns_);
}

}  // namespace hookline::vulkan
