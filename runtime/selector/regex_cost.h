#pragma once

#include <string_view>

namespace hookline {

// A short pattern can make `regcomp` take any amount of memory or time. Throws `Error` for a POSIX
// extended one that might; most faults of syntax are left for `regcomp` to name.
void RefuseCostlyRegex(std::string_view pattern);

}  // namespace hookline
