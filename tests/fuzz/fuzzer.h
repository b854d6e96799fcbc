#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hookline/support/error.h"

namespace hookline::fuzz {

// Each fuzzer defines these two. An exception that leaves `Try` is a finding.
std::vector<std::string> Seeds();
void Try(std::string_view input);

inline void Require(bool holds, std::string_view what) {
  if (!holds) Fail("it does not hold that {}", what);
}

}  // namespace hookline::fuzz
