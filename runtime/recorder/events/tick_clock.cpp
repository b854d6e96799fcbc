#include "events/tick_clock.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <thread>
#include <utility>

namespace hookline::recorder {
namespace {

constexpr int64_t kFirstIntervalNs = 1'000'000;
constexpr int64_t kLongestIntervalNs = 1'000'000'000;

__int128 FractionOf(int64_t ns) {
  return (static_cast<__int128>(ns) << TickScale::kFractionBits) / format::kTimeUnitNs;
}

TickSteering Calibrate(abi::Clock source) {
  if (source == abi::Clock::kMonotonic) {
    const int64_t now_ns = NowNs();
    const auto ticks = static_cast<uint64_t>(now_ns);
    return {{ticks - 1, now_ns - 1}, {ticks, now_ns}};
  }
  const ClockReading first = ReadBoth(source);
  std::this_thread::sleep_for(std::chrono::nanoseconds(kFirstIntervalNs));
  return {first, ReadBoth(source)};
}

}  // namespace

int64_t NowNs() { return static_cast<int64_t>(abi::ReadClock(abi::Clock::kMonotonic)); }

// The tightest of several tries, since an interrupt may fall between the readings.
ClockReading ReadBoth(abi::Clock source) {
  ClockReading best;
  int64_t best_width_ns = INT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const int64_t before_ns = NowNs();
    const uint64_t ticks = abi::ReadClock(source);
    const int64_t width_ns = NowNs() - before_ns;
    if (width_ns >= best_width_ns) continue;
    best_width_ns = width_ns;
    best = {.ticks = ticks, .ns = before_ns + (width_ns / 2)};
  }
  return best;
}

bool CounterIsTrusted() {
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc" || source == "arch_sys_counter";
}

double MeasureZoneCostNs(abi::Clock clock) {
  constexpr int kPairs = 500;
  int64_t best_ns = INT64_MAX;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const int64_t start_ns = NowNs();
    for (int i = 0; i < 2 * kPairs; ++i) abi::ReadClock(clock);
    best_ns = std::min(best_ns, NowNs() - start_ns);
  }
  // Where the clock is very cheap, the rest of the hooks' work shows.
  constexpr double kLeastNs = 10;
  return std::max(kLeastNs, static_cast<double>(best_ns) / kPairs);
}

TickSteering::TickSteering(ClockReading first, ClockReading second)
    : scale_{.base_ticks = second.ticks,
             .base_units = FractionOf(second.ns),
             .earliest_units = first.ns / format::kTimeUnitNs},
      steered_(second),
      previous_(second),
      interval_ns_(kFirstIntervalNs) {
  SetSlope(first, second, 0);
}

void TickSteering::Follow(ClockReading now) {
  const bool is_jump = JumpAt(now) != 0;
  const bool is_second_jump = std::exchange(previous_was_jump_, is_jump) && is_jump;
  const ClockReading previous = std::exchange(previous_, now);
  if (!is_jump && now.ns - steered_.ns < interval_ns_) return;

  const __int128 error = ErrorAt(now);
  scale_.base_units = FractionOf(now.ns) - (is_jump ? 0 : error);
  scale_.base_ticks = now.ticks;
  // The counter jumps when a machine is suspended or moved. If it seems to go on jumping, it has
  // another rate than we thought.
  if (is_second_jump) SetSlope(previous, now, 0);
  // Gently, or what a long pause of the recorder has let build up would bend the next durations.
  const __int128 most = FractionOf(now.ns - steered_.ns) / 200;
  if (!is_jump) SetSlope(steered_, now, std::clamp(error / 2, -most, most));
  steered_ = now;
  interval_ns_ = is_jump ? kFirstIntervalNs : std::min(2 * interval_ns_, kLongestIntervalNs);
}

uint64_t TickSteering::LatestGoodTicks(ClockReading now) const {
  return JumpAt(now) > 0 ? previous_.ticks : now.ticks;
}

__int128 TickSteering::ErrorAt(ClockReading reading) const {
  return FractionOf(reading.ns) - scale_.ToFraction(reading.ticks);
}

int TickSteering::JumpAt(ClockReading now) const {
  constexpr int64_t kNoiseNs = 50'000;
  const __int128 tolerance = FractionOf(kNoiseNs + ((now.ns - previous_.ns) / 100));
  const __int128 gain = ErrorAt(previous_) - ErrorAt(now);
  return gain > tolerance ? 1 : gain < -tolerance ? -1 : 0;
}

// A counter that stood still or went back says nothing of its rate.
void TickSteering::SetSlope(ClockReading from, ClockReading to, __int128 correction) {
  const auto ticks = static_cast<int64_t>(to.ticks - from.ticks);
  if (ticks <= 0) return;
  const __int128 slope = (FractionOf(to.ns - from.ns) + correction) / ticks;
  if (slope > 0 && slope <= INT64_MAX) scale_.units_per_tick = static_cast<int64_t>(slope);
}

TickClock::TickClock(abi::Clock source) : source_(source), steering_(Calibrate(source)) {}

void TickClock::Steer() {
  if (source_ == abi::Clock::kCounter) steering_.Follow(ReadBoth(source_));
}

uint64_t TickClock::ReadTicks() const {
  // In this order a delay between the two cannot look like a leap ahead.
  const uint64_t ticks = abi::ReadClock(source_);
  return steering_.LatestGoodTicks({.ticks = ticks, .ns = NowNs()});
}

}  // namespace hookline::recorder
