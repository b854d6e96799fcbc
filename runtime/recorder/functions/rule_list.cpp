#include "functions/rule_list.h"

#include <algorithm>
#include <unordered_set>

namespace hookline::recorder {

RuleList::RuleList(std::vector<Rule> rules) : rules_(std::move(rules)) { Index(); }

void RuleList::Add(const Rule& rule) {
  std::erase_if(rules_,
                [&](const Rule& old) { return old.selector.text() == rule.selector.text(); });
  rules_.push_back(rule);
  Index();
}

void RuleList::Index() {
  last_by_name_.clear();
  patterns_.clear();
  for (size_t i = 0; i < rules_.size(); ++i) {
    if (const std::optional<std::string> name = rules_[i].selector.ExactName()) {
      last_by_name_[*name] = i;
    } else {
      patterns_.push_back(i);
    }
  }
}

const Rule* RuleList::LastMatch(const format::Function& function) const {
  const Rule* last = nullptr;
  const auto consider = [&](size_t index) {
    if (last == nullptr || &rules_[index] > last) last = &rules_[index];
  };
  for (const std::string& name : SpellingsOf(function.name)) {
    if (const auto exact = last_by_name_.find(name); exact != last_by_name_.end())
      consider(exact->second);
  }
  const auto pattern = std::find_if(patterns_.rbegin(), patterns_.rend(), [&](size_t index) {
    return Matches(rules_[index].selector, function);
  });
  if (pattern != patterns_.rend()) consider(*pattern);
  return last;
}

std::vector<const Rule*> RuleList::Unmatched(const std::vector<format::Function>& functions) const {
  std::unordered_set<std::string> names;
  for (size_t i = 0; !last_by_name_.empty() && i < functions.size(); ++i) {
    for (std::string& name : SpellingsOf(functions[i].name)) names.insert(std::move(name));
  }
  std::vector<const Rule*> unmatched;
  for (const Rule& rule : rules_) {
    const std::optional<std::string> name = rule.selector.ExactName();
    const auto matches = [&](const format::Function& each) { return Matches(rule.selector, each); };
    if (name ? !names.contains(*name) : std::ranges::none_of(functions, matches))
      unmatched.push_back(&rule);
  }
  return unmatched;
}

}  // namespace hookline::recorder
