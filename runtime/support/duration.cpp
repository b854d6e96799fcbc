#include "hookline/support/duration.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline {
namespace {

struct Unit {
  std::string_view name;
  double ns;
};

// Keyboards give either the micro sign or the Greek letter.
constexpr auto kUnits = std::to_array<Unit>({{"ns", 1},
                                             {"us", 1e3},
                                             {"\u00b5s", 1e3},
                                             {"\u03bcs", 1e3},
                                             {"ms", 1e6},
                                             {"s", 1e9},
                                             {"sec", 1e9},
                                             {"min", 60e9},
                                             {"h", 3600e9}});
constexpr std::string_view kUnitNames = "ns, us, ms, s, min or h";

// `1,500` is one and a half in some countries and fifteen hundred in others.
bool CommaMayGroupThousands(std::string_view number) {
  const size_t comma = number.find(',');
  return comma >= 1 && comma <= 3 && number.size() == comma + 4 && number[0] != '0';
}

}  // namespace

int64_t ParseOffsetNs(std::string_view text, std::string_view option) {
  const std::string_view trimmed = Trim(text);
  std::string number(trimmed.substr(0, trimmed.find_first_not_of("-0123456789.,")));
  const std::string unit_name = Lowercase(Trim(trimmed.substr(number.size())));
  if (CommaMayGroupThousands(number)) {
    Fail("{}: the comma in '{}' could mark decimals or thousands; use a point, or no separator",
         option, text);
  }
  std::ranges::replace(number, ',', '.');

  double count = 0;
  const char* const end = number.data() + number.size();
  if (const auto parsed = std::from_chars(number.data(), end, count);
      parsed.ec != std::errc() || parsed.ptr != end) {
    Fail("{}: '{}' is not a duration; write a number and a unit, such as 16.6ms", option, text);
  }
  if (unit_name.empty() && count == 0) return 0;
  if (unit_name.empty()) Fail("{}: '{}' has no unit; add {}", option, text, kUnitNames);
  const auto* const unit = std::ranges::find(kUnits, unit_name, &Unit::name);
  if (unit == kUnits.end()) {
    Fail("{}: unknown unit '{}' in '{}'; use {}", option, unit_name, text, kUnitNames);
  }
  const double ns = std::round(count * unit->ns);
  if (ns < 0) Fail("{}: '{}' is too short; it is negative", option, text);
  if (ns > 1e18) Fail("{}: '{}' is too long", option, text);
  return static_cast<int64_t>(ns);
}

int64_t ParseDurationNs(std::string_view text, std::string_view option) {
  const int64_t ns = ParseOffsetNs(text, option);
  if (ns < 1) Fail("{}: '{}' is too short; the least is 1ns", option, text);
  return ns;
}

}  // namespace hookline
