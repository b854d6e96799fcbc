#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "hookline/recorder/record.h"

namespace hookline::recorder {

inline bool Matches(const Selector& selector, const format::Function& function) {
  return selector.Matches(function.name, function.file, function.module, function.groups);
}

// Rules in order. Those for one exact name are looked up, since a saved preset has thousands.
class RuleList {
 public:
  explicit RuleList(std::vector<Rule> rules);

  // It takes the place of an earlier rule with the same selector, so toggling takes no memory.
  void Add(const Rule& rule);

  // Null if none matches.
  [[nodiscard]] const Rule* LastMatch(const format::Function& function) const;
  [[nodiscard]] std::vector<const Rule*> Unmatched(
      const std::vector<format::Function>& functions) const;

 private:
  void Index();

  std::vector<Rule> rules_;
  std::unordered_map<std::string, size_t> last_by_name_;
  std::vector<size_t> patterns_;
};

}  // namespace hookline::recorder
