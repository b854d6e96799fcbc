#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace hookline::cli {

// Nothing unless the text is a whole number above 0.
std::optional<int32_t> ParseCount(std::string_view text);

pid_t ParsePid(std::string_view text);

// `5%` or `2,5 %` as a fraction. Errors name `option`.
double ParseShare(std::string_view text, std::string_view option);

}  // namespace hookline::cli
