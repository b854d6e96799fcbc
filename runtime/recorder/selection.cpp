#include "selection.h"

#include <algorithm>

#include "hookline/selector/advice.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

State StateAfter(const Rule& rule) { return rule.enable ? State::kOn : State::kOff; }

}  // namespace

Selection::Selection(const Options& options)
    : options_(options),
      rules_(options.rules),
      default_state_(options.budget || std::ranges::none_of(rules_, &Rule::enable) ? State::kAuto
                                                                                   : State::kOff) {}

void Selection::Admit(format::Function& function) {
  if (function.id < states_.size()) return;
  for (const Group& group : options_.groups) {
    if (std::ranges::any_of(group.selectors, [&](auto& each) { return Matches(each, function); })) {
      function.groups.append(function.groups.empty() ? "" : ",").append(group.name);
    }
  }
  const auto last_match = std::find_if(rules_.rbegin(), rules_.rend(), [&](const Rule& rule) {
    return Matches(rule.selector, function);
  });
  const bool is_frame = options_.frame && Matches(options_.frame->selector, function);
  is_frame_.push_back(is_frame ? 1 : 0);
  states_.push_back(is_frame                      ? State::kOn
                    : last_match != rules_.rend() ? StateAfter(*last_match)
                                                  : default_state_);
}

size_t Selection::Apply(const Rule& rule, const std::vector<format::Function>& functions) {
  // The earlier use of a selector no longer decides anything, so toggling takes no memory.
  std::erase_if(rules_,
                [&](const Rule& old) { return old.selector.text() == rule.selector.text(); });
  rules_.push_back(rule);
  ++version_;

  // Neighbours mostly share their file and module, and paths are slow to match.
  const Selector::Kind kind = rule.selector.kind();
  const auto path = kind == Selector::Kind::kFile     ? &format::Function::file
                    : kind == Selector::Kind::kModule ? &format::Function::module
                                                      : nullptr;
  size_t matched = 0;
  bool matches = false;
  for (size_t i = 0; i < functions.size(); ++i) {
    const format::Function& function = functions[i];
    if (i == 0 || path == nullptr || function.*path != functions[i - 1].*path) {
      matches = Matches(rule.selector, function);
    }
    if (!matches) continue;
    ++matched;
    if (!IsFrame(function.id)) states_[function.id] = StateAfter(rule);
  }
  return matched;
}

bool Selection::IsFrameName(const std::string& name) const {
  return !options_.frame || options_.frame->selector.Matches(name, "", "", "");
}

void Selection::Mute(format::FunctionId id) {
  if (states_[id] == State::kAuto) states_[id] = State::kMuted;
  ++version_;
}

void Selection::UnmuteAll() {
  std::ranges::replace(states_, State::kMuted, State::kAuto);
  ++version_;
}

std::vector<std::string> Selection::Misses(const Catalog& catalog) const {
  const std::vector<format::Function>& functions = catalog.functions();
  std::vector<std::string> messages;
  const auto check = [&](const Selector& selector) {
    if (std::ranges::none_of(functions, [&](auto& each) { return Matches(selector, each); })) {
      messages.push_back(DescribeMiss(selector, functions));
    }
  };
  if (options_.frame && std::ranges::none_of(catalog.note_names(), [this](const std::string& name) {
        return IsFrameName(name);
      })) {
    check(options_.frame->selector);
  }
  for (const Rule& rule : options_.rules) check(rule.selector);
  // What is enabled by its very name is expected whole; a wide pattern always takes in a few such.
  for (const format::Function& function : functions) {
    if (function.has_unguarded_copies && std::ranges::any_of(options_.rules, [&](const Rule& rule) {
          return rule.enable && !rule.selector.text().ends_with('*') &&
                 rule.selector.kind() == Selector::Kind::kName && Matches(rule.selector, function);
        })) {
      messages.push_back(WhyPartial(function.name));
    }
  }
  return messages;
}

std::vector<ListedFunction> ListMatches(const Selector& selector,
                                        const std::vector<format::Function>& functions,
                                        const std::function<State(format::FunctionId)>& state_of) {
  std::vector<ListedFunction> listed;
  for (const format::Function& function : functions) {
    if (Matches(selector, function)) listed.push_back({function, state_of(function.id)});
  }
  if (listed.empty()) throw Error(DescribeMiss(selector, functions));
  return listed;
}

std::string DescribeMiss(const Selector& selector, const std::vector<format::Function>& functions) {
  const Selector::Kind kind = selector.kind();
  std::vector<std::string_view> names;
  for (const format::Function& function : functions) {
    if (kind == Selector::Kind::kGroup) {
      std::ranges::copy(SplitGroups(function.groups), std::back_inserter(names));
      continue;
    }
    const std::string& name = kind == Selector::Kind::kFile     ? function.file
                              : kind == Selector::Kind::kModule ? function.module
                                                                : function.name;
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
  return WhyNoMatch(selector, names);
}

}  // namespace hookline::recorder
