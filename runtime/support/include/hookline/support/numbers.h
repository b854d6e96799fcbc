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

// The same, but from 0% and with no upper bound.
double ParseGrowth(std::string_view text, std::string_view option);

// `99.9`, `P99` or `max`, from above 1 to 100. Errors name `option`.
double ParsePercentile(std::string_view text, std::string_view option);
// Such as `P99.9` or `max`.
std::string FormatPercentile(double percent);

// With as many decimals as a small mean needs: `0.25`, `12.5`, `1,200`.
std::string FormatMean(double mean);

}  // namespace hookline
