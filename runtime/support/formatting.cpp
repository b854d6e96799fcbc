// Numbers and durations as people read them.
#include <fmt/core.h>

#include <cmath>
#include <string>

#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"

namespace hookline {

std::string FormatCount(int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string FormatCount(int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", FormatCount(count), count == 1 ? one : many);
}

std::string FormatPercentile(double percent) {
  return percent == 100 ? "max" : fmt::format("P{}", percent);
}

std::string FormatMean(double mean) {
  return std::abs(mean) < 100 ? fmt::format("{:.3g}", mean) : FormatCount(std::llround(mean));
}

std::string FormatDuration(int64_t duration_ns) {
  if (duration_ns < 1000) return fmt::format("{} ns", duration_ns);
  auto count = static_cast<double>(duration_ns) / 1000;
  std::string_view unit = "\u00b5s";
  for (const std::string_view larger : {"ms", "s"}) {
    if (count < 999.95) break;
    count /= 1000;
    unit = larger;
  }
  return fmt::format("{:.{}f} {}", count, count < 99.995 ? 2 : 1, unit);
}

std::string FormatChange(double change_ns) {
  return (change_ns < 0 ? "-" : "+") + FormatDuration(std::llround(std::abs(change_ns)));
}

}  // namespace hookline
