#include "selection.h"

#include <algorithm>

#include "hookline/selector/advice.h"

namespace hookline::recorder {
namespace {

bool Matches(const Selector& selector, const format::Function& function) {
  return selector.Matches(function.name, function.file, function.module);
}

std::string DescribeMiss(const Selector& selector, const std::vector<format::Function>& functions) {
  std::vector<std::string_view> names;
  names.reserve(functions.size());
  for (const format::Function& function : functions) {
    const Selector::Kind kind = selector.kind();
    names.emplace_back(kind == Selector::Kind::kFile     ? function.file
                       : kind == Selector::Kind::kModule ? function.module
                                                         : function.name);
  }
  return WhyNoMatch(selector, names);
}

}  // namespace

Selection::Selection(const Options& options)
    : rules_(options.rules),
      frame_(options.frame),
      on_by_default_(std::ranges::none_of(rules_, &Rule::enable)) {}

bool Selection::Wants(const format::Function& function) const {
  if (IsFrame(function)) return true;
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if (Matches(rule->selector, function)) return rule->enable;
  }
  return on_by_default_;
}

bool Selection::IsFrame(const format::Function& function) const {
  return frame_ && Matches(frame_->selector, function);
}

std::vector<std::string> Selection::Misses(const std::vector<format::Function>& functions) const {
  std::vector<std::string> messages;
  const auto check = [&](const Selector& selector) {
    if (std::ranges::none_of(functions,
                             [&](const auto& each) { return Matches(selector, each); })) {
      messages.push_back(DescribeMiss(selector, functions));
    }
  };
  if (frame_) check(frame_->selector);
  for (const Rule& rule : rules_) check(rule.selector);
  return messages;
}

}  // namespace hookline::recorder
