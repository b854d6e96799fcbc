#include "functions/selection.h"

#include <algorithm>

#include "functions/literal_selector.h"
#include "hookline/abi/gpu.h"
#include "hookline/format/gpu_records.h"
#include "hookline/selector/advice.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

State StateAfter(const Rule& rule) { return rule.enable ? State::kOn : State::kOff; }

}  // namespace

Selection::Selection(const Options& options)
    : options_(options),
      rules_(options.rules),
      default_state_(options.budget || std::ranges::none_of(options.rules, &Rule::enable)
                         ? State::kAuto
                         : State::kOff) {}

void Selection::Admit(format::Function& function) {
  if (function.id < states_.size()) return;
  for (const Group& group : options_.groups) {
    if (std::ranges::any_of(group.selectors, [&](auto& each) { return Matches(each, function); })) {
      function.groups.append(function.groups.empty() ? "" : ",").append(group.name);
    }
  }
  const Rule* last_match = rules_.LastMatch(function);
  const bool is_frame = options_.frame && Matches(options_.frame->selector, function);
  is_frame_.push_back(is_frame ? 1 : 0);
  // Whoever loads the Vulkan layer wants its zones, whatever else is enabled.
  const bool is_gpus =
      function.module == format::kGpuModule || function.module.ends_with(abi::kGpuLayerFile);
  states_.push_back(is_frame                ? State::kOn
                    : last_match != nullptr ? StateAfter(*last_match)
                    : is_gpus               ? State::kOn
                                            : default_state_);
}

size_t Selection::Apply(const Rule& rule, const std::vector<format::Function>& functions) {
  rules_.Add(rule);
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

size_t Selection::Apply(const ExactRule& rule, const std::vector<format::Function>& functions) {
  ++version_;
  size_t matched = 0;
  std::set<std::string_view> known_groups;
  for (const format::Function& function : functions) {
    bool matches = rule.names.contains(function.name);
    for (const std::string_view group : SplitGroups(function.groups)) {
      if (!rule.groups.contains(group)) continue;
      matches = true;
      known_groups.insert(group);
    }
    if (!matches) continue;
    ++matched;
    if (!IsFrame(function.id)) states_[function.id] = rule.enable ? State::kOn : State::kOff;
  }
  for (const std::string_view group : known_groups) {
    if (!Trim(group).empty())
      rules_.Add({rule.enable, Selector(SelectorForGroup(std::string(group)))});
  }
  return matched;
}

bool Selection::IsFrameName(const std::string& name) const {
  return !options_.frame || options_.frame->selector.Matches(name, "", "", "");
}

void Selection::Set(format::FunctionId id, State state) {
  states_[id] = state;
  ++version_;
}

void Selection::Mute(format::FunctionId id) {
  if (states_[id] == State::kAuto) states_[id] = State::kMuted;
  ++version_;
}

void Selection::UnmuteAll() {
  std::ranges::replace(states_, State::kMuted, State::kAuto);
  ++version_;
}

std::vector<std::string> Selection::Misses(
    const Catalog& catalog,
    const std::function<std::string(const Selector&)>& describe_miss) const {
  const std::vector<format::Function>& functions = catalog.functions();
  std::vector<std::string> messages;
  size_t count = 0;
  const auto add = [&](auto describe) {
    constexpr size_t kMostMessages = 10;
    if (++count > kMostMessages) return;
    if (!messages.emplace_back(describe()).empty()) return;
    messages.pop_back();
    --count;
  };
  const auto is_frame_name = [this](const std::string& name) { return IsFrameName(name); };
  if (options_.frame && std::ranges::count(is_frame_, 1) == 0 &&
      std::ranges::none_of(catalog.note_names(), is_frame_name)) {
    add([&] { return describe_miss(options_.frame->selector); });
  }
  const RuleList rules(options_.rules);
  for (const Rule* rule : rules.Unmatched(functions)) {
    add([&] { return describe_miss(rule->selector); });
  }
  // What is enabled by its very name is expected whole; a pattern always takes in a few such.
  for (const format::Function& function : functions) {
    const Rule* rule = function.has_unguarded_copies ? rules.LastMatch(function) : nullptr;
    if (rule != nullptr && rule->enable && rule->selector.ExactName()) {
      add([&] { return WhyPartial(function.name); });
    }
  }
  if (count > messages.size())
    messages.push_back(fmt::format("and {} more", count - messages.size()));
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

std::string DescribeMiss(const Selector& selector, const std::vector<format::Function>& functions,
                         std::vector<std::string_view> names) {
  for (const format::Function& function : functions) {
    for (const std::string_view name :
         CandidatesFor(selector, function.name, function.file, function.module, function.groups)) {
      if (names.empty() || names.back() != name) names.push_back(name);
    }
  }
  return WhyNoMatch(selector, names);
}

}  // namespace hookline::recorder
