#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "hookline/abi/skips.h"

namespace hookline::doctor {

struct SkippedFunction {
  abi::Skip skip;
  std::string symbol;
  std::string file;
  uint32_t line = 0;
};

struct SkipList {
  std::vector<SkippedFunction> functions;  // In the order of `abi::Skip`.
  std::unordered_set<std::string> units;
};

// Throws `Error`, naming `path`, if the section is not as the plugin writes it.
SkipList ParseSkipList(std::string_view section, std::string_view path);

}  // namespace hookline::doctor
