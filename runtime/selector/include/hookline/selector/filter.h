#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hookline/selector/selector.h"

namespace hookline {

enum class Verdict : uint8_t { kAuto, kInclude, kExclude };

// Which functions get guards: a rule a line, `include|exclude|auto SELECTOR`; the last match wins.
class Filter {
 public:
  // Throws `Error`, naming `path` and the line, for a rule that it cannot read.
  Filter(std::string_view text, std::string_view path);

  [[nodiscard]] Verdict Judge(const std::string& name, const std::string& file,
                              std::string_view groups) const;
  [[nodiscard]] bool empty() const { return rules_.empty(); }

 private:
  void AddRule(std::string_view line);

  std::vector<std::pair<Verdict, Selector>> rules_;
};

}  // namespace hookline
