#pragma once

// The texts of selectors for exactly one name, or one group.

#include <string>
#include <string_view>

#include "hookline/support/text.h"

namespace hookline::recorder {

inline constexpr std::string_view kGlobLetters = "*?[\\";

inline std::string Escaped(std::string_view text, std::string_view special_letters) {
  std::string pattern;
  for (const char letter : text) {
    if (special_letters.find(letter) != std::string_view::npos) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

inline std::string SelectorForName(const std::string& name) {
  // A manual zone's name may seem to have a prefix, or begin or end with what a glob would lose.
  const size_t colon = name.find(':');
  const bool has_prefix = colon != std::string::npos &&
                          std::min(name.find_first_not_of(':', colon), name.size()) != colon + 2;
  if (has_prefix || name.empty() || Trim(name) != name || name.starts_with("./")) {
    return "re:^" + Escaped(name, R"(.[\()*+?{|^$)") + "$";
  }
  return Escaped(name, kGlobLetters);
}

inline std::string SelectorForGroup(const std::string& group) {
  return "group:" + Escaped(group, "*?[\\:");
}

}  // namespace hookline::recorder
