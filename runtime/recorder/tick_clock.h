#pragma once

#include <cstdint>

#include "hookline/abi/buffers.h"

namespace hookline::recorder {

int64_t NowNs();

// Whether the kernel keeps its own time by the cycle counter, which shows that it is steady and the
// same on every core.
bool CounterIsTrusted();

// What recording a zone costs a program, which is nearly all in reading this clock twice.
double MeasureZoneCostNs(abi::Clock clock);

// A straight line from ticks to `format::kTimeUnitNs` of CLOCK_MONOTONIC.
struct TickScale {
  uint64_t base_ticks = 0;
  __int128 base_units = 0;  // Like the slope, with 48 bits of fraction.
  int64_t units_per_tick = 0;
  static constexpr int kFractionBits = 48;

  [[nodiscard]] __int128 ToFraction(uint64_t ticks) const {
    return base_units +
           (static_cast<__int128>(static_cast<int64_t>(ticks - base_ticks)) * units_per_tick);
  }
  [[nodiscard]] int64_t ToUnits(uint64_t ticks) const {
    return static_cast<int64_t>(ToFraction(ticks) >> kFractionBits);
  }
};

// The same line for a short while after one tick, in arithmetic cheap enough for every event.
class NearbyTicks {
 public:
  static constexpr uint64_t kReach = 1U << 28;

  NearbyTicks(const TickScale& scale, uint64_t base_ticks)
      : base_units_(scale.ToUnits(base_ticks)),
        base_fraction_(static_cast<uint32_t>(scale.ToFraction(base_ticks) >> kDroppedBits) % kOne),
        units_per_tick_(scale.units_per_tick >> kDroppedBits) {}

  [[nodiscard]] int64_t ToUnits(uint64_t ticks_since_base) const {
    return base_units_ +
           static_cast<int64_t>((base_fraction_ + (ticks_since_base * units_per_tick_)) / kOne);
  }

 private:
  static constexpr uint32_t kOne = 1U << 29;
  static constexpr int kDroppedBits = TickScale::kFractionBits - 29;

  int64_t base_units_;
  uint64_t base_fraction_;
  uint64_t units_per_tick_;
};

// Keeps a `TickScale` in step with the monotonic clock. It corrects by changing the slope, so that
// no zone gains or loses a jump.
class TickClock {
 public:
  explicit TickClock(abi::Clock source);

  // Call often; it does the work only when it is due.
  void Steer();

  [[nodiscard]] uint64_t ReadTicks() const { return abi::ReadClock(source_); }
  [[nodiscard]] int64_t ToNs(uint64_t ticks) const;
  [[nodiscard]] const TickScale& scale() const { return scale_; }

 private:
  struct Reading {
    uint64_t ticks;
    int64_t ns;
  };

  [[nodiscard]] Reading ReadBoth() const;

  abi::Clock source_;
  Reading last_{};
  int64_t interval_ns_;
  TickScale scale_;
};

}  // namespace hookline::recorder
