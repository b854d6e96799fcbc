#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hookline {

// A positive duration such as `16.6ms`, `250 US` or `1,5s`. Errors name `option`.
int64_t ParseDurationNs(std::string_view text, std::string_view option);

// The same, but it may be zero, and then needs no unit.
int64_t ParseOffsetNs(std::string_view text, std::string_view option);

// Three or four digits and a unit, such as `16.61 ms`.
std::string FormatDuration(int64_t duration_ns);

// The same, with a sign.
std::string FormatChange(double change_ns);

}  // namespace hookline
