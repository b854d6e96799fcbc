#include <array>
#include <cmath>

#include "hookline/db/check.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"

namespace hookline::db {

std::string NameOf(Verdict verdict) {
  constexpr std::array kNames = {"pass", "over", "regressed", "cannot judge"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::string Finding::Title() const {
  const std::string name = FormatPercentile(rule.percentile);
  const bool is_plain = rule.subject.function.empty() && rule.subject.frame_set.empty();
  if (is_plain && rule.subject.clock != Clock::kWall)
    return fmt::format("{} by the {} clock", name, NameOf(rule.subject.clock));
  return is_plain ? name : fmt::format("{} of {}", name, rule.subject.Describe());
}

std::string Finding::Figures() const {
  if (!dur) return "";
  if (rule.limit_ns) {
    const bool of_calls = !rule.subject.function.empty();
    return fmt::format(
        "{} is {} and the limit {}; {} of {} over it", Title(), FormatDuration(*dur),
        FormatDuration(*rule.limit_ns), FormatCount(frames_over),
        FormatCount(frames, of_calls ? "call" : "frame", of_calls ? "calls" : "frames"));
  }
  if (!growth) return "";
  const auto percent = [](double ratio) { return fmt::format("{:+.1f}%", 100 * (ratio - 1)); };
  return fmt::format("{} went from {} to {}: {} ({} to {}), where {:g}% is allowed", Title(),
                     FormatDuration(std::llround(growth->before_dur)), FormatDuration(*dur),
                     percent(growth->ratio), percent(growth->least_ratio),
                     percent(growth->most_ratio), 100 * rule.max_regression.value_or(0));
}

}  // namespace hookline::db
