#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hookline {

// Nothing unless the text is a whole number above 0.
std::optional<int32_t> ParseCount(std::string_view text);

// Such as `1,234,567`.
std::string FormatCount(int64_t count);
// Such as `1 thread` or `2 threads`.
std::string FormatCount(int64_t count, std::string_view one, std::string_view many);

// The same, with an error that names `option`.
int32_t ParseCount(std::string_view text, std::string_view option);

pid_t ParsePid(std::string_view text);

// `5%` or `2,5 %` as a fraction. Errors name `option`.
double ParseShare(std::string_view text, std::string_view option);

}  // namespace hookline
