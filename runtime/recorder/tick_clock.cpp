#include "tick_clock.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <thread>

#include "hookline/format/records.h"

namespace hookline::recorder {
namespace {

constexpr int64_t kFirstIntervalNs = 1'000'000;
constexpr int64_t kLongestIntervalNs = 1'000'000'000;

__int128 FractionOf(int64_t ns) {
  return (static_cast<__int128>(ns) << TickScale::kFractionBits) / format::kTimeUnitNs;
}

}  // namespace

int64_t NowNs() { return static_cast<int64_t>(abi::ReadClock(abi::Clock::kMonotonic)); }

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

TickClock::TickClock(abi::Clock source) : source_(source), interval_ns_(kFirstIntervalNs) {
  if (source == abi::Clock::kMonotonic) {
    scale_.base_ticks = NowNs();
    scale_.base_units = FractionOf(static_cast<int64_t>(scale_.base_ticks));
    scale_.units_per_tick = static_cast<int64_t>(FractionOf(1));
    return;
  }
  const Reading first = ReadBoth();
  std::this_thread::sleep_for(std::chrono::nanoseconds(kFirstIntervalNs));
  last_ = ReadBoth();
  scale_.base_ticks = last_.ticks;
  scale_.base_units = FractionOf(last_.ns);
  scale_.units_per_tick =
      static_cast<int64_t>(FractionOf(last_.ns - first.ns) / (last_.ticks - first.ticks));
}

void TickClock::Steer() {
  if (source_ == abi::Clock::kMonotonic || NowNs() - last_.ns < interval_ns_) return;
  const Reading now = ReadBoth();
  const __int128 elapsed = FractionOf(now.ns - last_.ns);
  const __int128 error = FractionOf(now.ns) - scale_.ToFraction(now.ticks);
  scale_.base_units = scale_.ToFraction(now.ticks);
  scale_.base_ticks = now.ticks;
  if (std::max(error, -error) > elapsed / 100) {
    // The counter jumped, as it does when a machine is suspended or moved.
    scale_.base_units += error;
  } else {
    scale_.units_per_tick =
        static_cast<int64_t>((elapsed + (error / 2)) / (now.ticks - last_.ticks));
  }
  last_ = now;
  interval_ns_ = std::min(2 * interval_ns_, kLongestIntervalNs);
}

int64_t TickClock::ToNs(uint64_t ticks) const {
  return scale_.ToUnits(ticks) * format::kTimeUnitNs;
}

// The tightest of several tries, since an interrupt may fall between the readings.
TickClock::Reading TickClock::ReadBoth() const {
  Reading best{};
  int64_t best_width_ns = INT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const int64_t before_ns = NowNs();
    const uint64_t ticks = ReadTicks();
    const int64_t width_ns = NowNs() - before_ns;
    if (width_ns >= best_width_ns) continue;
    best_width_ns = width_ns;
    best = {.ticks = ticks, .ns = before_ns + (width_ns / 2)};
  }
  return best;
}

}  // namespace hookline::recorder
