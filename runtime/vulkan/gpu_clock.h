#pragma once

#include <cstdint>
#include <optional>

#include "api_tables.h"

namespace hookline::vulkan {

// Turns a device's timestamps into nanoseconds of CLOCK_MONOTONIC.
class GpuClock {
 public:
  // Without `read_both`, the clocks' offset can only be estimated.
  GpuClock(VkDevice device, PFN_vkGetCalibratedTimestampsEXT read_both, double tick_ns)
      : device_(device), read_both_(read_both), tick_ns_(tick_ns) {}

  // The clocks drift apart, so call this often.
  void Calibrate();
  // This tick came between these two times.
  void Constrain(uint64_t ticks, uint32_t valid_bits, int64_t earliest_ns, int64_t latest_ns);
  [[nodiscard]] int64_t ToNs(uint64_t ticks, uint32_t valid_bits) const;
  [[nodiscard]] bool is_calibrated() const { return read_both_ != nullptr; }
  [[nodiscard]] bool is_set() const { return base_ns_ != 0; }

 private:
  VkDevice device_;
  PFN_vkGetCalibratedTimestampsEXT read_both_;
  double tick_ns_;
  uint64_t base_ticks_ = 0;
  int64_t base_ns_ = 0;
};

}  // namespace hookline::vulkan
