#include "hookline/support/numbers.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline {
namespace {

template <typename Number>
std::optional<Number> ParsePositive(std::string_view text) {
  text = Trim(text);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number > 0))
    return std::nullopt;
  return number;
}

}  // namespace

std::optional<int32_t> ParseCount(std::string_view text) { return ParsePositive<int32_t>(text); }

std::string FormatCount(int64_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > (count < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string FormatCount(int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", FormatCount(count), count == 1 ? one : many);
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
  std::string number(Trim(text));
  std::ranges::replace(number, ',', '.');
  const std::optional<double> percent =
      number.ends_with('%') ? ParsePositive<double>(number.substr(0, number.size() - 1))
                            : std::nullopt;
  if (!percent || *percent > 100) {
    Fail("{}: '{}' is not a percentage above 0 and up to 100, such as 5%", option, text);
  }
  return *percent / 100;
}

}  // namespace hookline
