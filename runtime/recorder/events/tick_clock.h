#pragma once

#include <algorithm>
#include <cstdint>

#include "hookline/abi/buffers.h"
#include "hookline/format/records.h"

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
  int64_t earliest_units = 0;  // When the capture began. Only a faulty clock reads less.
  static constexpr int kFractionBits = 48;

  [[nodiscard]] __int128 ToFraction(uint64_t ticks) const {
    return base_units +
           (static_cast<__int128>(static_cast<int64_t>(ticks - base_ticks)) * units_per_tick);
  }
  [[nodiscard]] int64_t ToUnits(uint64_t ticks) const {
    return static_cast<int64_t>(ToFraction(ticks) >> kFractionBits);
  }
  // In a range that a trace can hold, whatever the ticks.
  [[nodiscard]] int64_t ToNs(uint64_t ticks) const {
    constexpr int64_t kLatestUnits = INT64_MAX / 4 / format::kTimeUnitNs;
    return std::clamp(ToUnits(ticks), earliest_units, kLatestUnits) * format::kTimeUnitNs;
  }
};

// The same line for a short while after one tick, in arithmetic cheap enough for every event.
class NearbyTicks {
 public:
  static constexpr uint64_t kReach = 1U << 28;

  NearbyTicks(const TickScale& scale, uint64_t base_ticks)
      : base_units_(scale.ToUnits(base_ticks)),
        units_per_tick_(scale.units_per_tick >> kDroppedBits),
        offset_((static_cast<uint32_t>(scale.ToFraction(base_ticks) >> kDroppedBits) % kOne) -
                (base_ticks * units_per_tick_)) {}

  // Huge for ticks before the base.
  [[nodiscard]] uint64_t UnitsSinceBase(uint64_t ticks) const {
    return (offset_ + (ticks * units_per_tick_)) / kOne;
  }
  [[nodiscard]] int64_t ToUnits(uint64_t ticks) const {
    return base_units_ + static_cast<int64_t>(UnitsSinceBase(ticks));
  }
  [[nodiscard]] int64_t base_units() const { return base_units_; }

 private:
  static constexpr uint32_t kOne = 1U << 29;
  static constexpr int kDroppedBits = TickScale::kFractionBits - 29;

  int64_t base_units_;
  uint64_t units_per_tick_;
  uint64_t offset_;  // Modulo 2^64, like the product that it is added to.
};

// Both clocks at one moment.
struct ClockReading {
  uint64_t ticks = 0;
  int64_t ns = 0;
};

ClockReading ReadBoth(abi::Clock source);

// Keeps a `TickScale` in step with the monotonic clock. It corrects drift by changing the slope, so
// that no zone gains or loses a jump.
class TickSteering {
 public:
  TickSteering(ClockReading first, ClockReading second);

  void Follow(ClockReading now);
  // `now.ticks`, or the last ticks that the scale is good for if the counter has leapt ahead since.
  [[nodiscard]] uint64_t LatestGoodTicks(ClockReading now) const;
  [[nodiscard]] const TickScale& scale() const { return scale_; }

 private:
  [[nodiscard]] __int128 ErrorAt(ClockReading reading) const;
  // 1 if the counter has leapt ahead since the previous reading, -1 if it has fallen back.
  [[nodiscard]] int JumpAt(ClockReading now) const;
  void SetSlope(ClockReading from, ClockReading to, __int128 correction);

  TickScale scale_;
  ClockReading steered_;
  ClockReading previous_;
  int64_t interval_ns_;
  bool previous_was_jump_ = false;
};

// A clock that the hooks read, and its scale.
class TickClock {
 public:
  explicit TickClock(abi::Clock source);

  // Call it every round, so that a jump of the counter spoils no more than one.
  void Steer();

  // The present, or as near to it as the scale can be trusted.
  [[nodiscard]] uint64_t ReadTicks() const;
  [[nodiscard]] int64_t ToNs(uint64_t ticks) const { return scale().ToNs(ticks); }
  [[nodiscard]] const TickScale& scale() const { return steering_.scale(); }

 private:
  abi::Clock source_;
  TickSteering steering_;
};

}  // namespace hookline::recorder
