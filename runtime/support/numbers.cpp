#include "hookline/support/numbers.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "hookline/support/error.h"
#include "hookline/support/parse_exactly.h"
#include "hookline/support/text.h"

namespace hookline {
namespace {

template <typename Number>
std::optional<Number> Parse(std::string_view text) {
  std::string digits(Trim(text));
  std::ranges::replace(digits, ',', '.');
  const std::optional<Number> number = ParseExactly<Number>(digits);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<double> ParsePercent(std::string_view text) {
  text = Trim(text);
  return text.ends_with('%') ? Parse<double>(text.substr(0, text.size() - 1)) : std::nullopt;
}

}  // namespace

std::optional<int32_t> ParseCount(std::string_view text) {
  const std::optional<int32_t> count = Parse<int32_t>(text);
  return count > 0 ? count : std::nullopt;
}

int32_t ParseCount(std::string_view text, std::string_view option) {
  const std::optional<int32_t> count = ParseCount(text);
  if (!count) Fail("{}: '{}' is not a whole number above 0", option, text);
  return *count;
}

pid_t ParsePid(std::string_view text) {
  const std::optional<int32_t> pid = ParseCount(text);
  if (!pid) Fail("'{}' is not a process id", text);
  return *pid;
}

double ParseShare(std::string_view text, std::string_view option) {
  const std::optional<double> percent = ParsePercent(text);
  if (!percent || *percent <= 0 || *percent > 100) {
    Fail("{}: '{}' is not a percentage above 0 and up to 100, such as 5%", option, text);
  }
  return *percent / 100;
}

double ParseGrowth(std::string_view text, std::string_view option) {
  const std::optional<double> percent = ParsePercent(text);
  if (!percent || *percent < 0) Fail("{}: '{}' is not a percentage, such as 5%", option, text);
  return *percent / 100;
}

double ParsePercentile(std::string_view text, std::string_view option) {
  std::string name = Lowercase(Trim(text));
  if (name == "max") return 100;
  if (name.starts_with('p')) name.erase(0, 1);
  const std::optional<double> percent =
      name.ends_with('%') ? ParsePercent(name) : Parse<double>(name);
  // Some tools write the P99 as 0.99, and nobody means the quickest frames.
  if (!percent || *percent <= 1 || *percent > 100) {
    Fail("{}: '{}' is not a percentile above 1 and up to 100, such as 99 or 99.9", option, text);
  }
  return *percent;
}

}  // namespace hookline
