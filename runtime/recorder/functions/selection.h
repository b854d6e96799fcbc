#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "functions/catalog.h"
#include "functions/rule_list.h"
#include "hookline/recorder/control.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// By exact texts, of which there may be any number.
struct ExactRule {
  bool enable;
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::string_view> groups;
};

// What each function of the capture should be. Every process follows it.
class Selection {
 public:
  explicit Selection(const Options& options);

  // For each function in order of id, and again if it changes. Adds the preset's groups to it.
  void Admit(format::Function& function);

  // Applies now and to functions admitted later. Returns how many of `functions` it matched.
  size_t Apply(const Rule& rule, const std::vector<format::Function>& functions);

  // The same, but only its groups apply to functions admitted later.
  size_t Apply(const ExactRule& rule, const std::vector<format::Function>& functions);

  // For a probed function, which the rules reach by other names too.
  void Set(format::FunctionId id, State state);

  // The budget's two moves, between `kAuto` and `kMuted`.
  void Mute(format::FunctionId id);
  void UnmuteAll();

  [[nodiscard]] State operator[](format::FunctionId id) const { return states_[id]; }
  [[nodiscard]] size_t size() const { return states_.size(); }
  // Changes whenever a state does.
  [[nodiscard]] uint64_t version() const { return version_; }
  [[nodiscard]] bool uses_budget() const { return default_state_ == State::kAuto; }
  [[nodiscard]] bool IsFrame(format::FunctionId id) const { return is_frame_[id] != 0; }

  // For frames that the program marks itself.
  [[nodiscard]] bool IsFrameName(const std::string& name) const;

  // A message for each of the options' selectors that matches no function, or names
  // one that cannot be recorded whole. `describe_miss` may have nothing to say.
  [[nodiscard]] std::vector<std::string> Misses(
      const Catalog& catalog,
      const std::function<std::string(const Selector&)>& describe_miss) const;

 private:
  const Options& options_;
  RuleList rules_;
  State default_state_;
  std::vector<State> states_ = {State::kOff};
  std::vector<uint8_t> is_frame_ = {0};
  uint64_t version_ = 0;
};

// Throws `Error` if there is none.
std::vector<ListedFunction> ListMatches(const Selector& selector,
                                        const std::vector<format::Function>& functions,
                                        const std::function<State(format::FunctionId)>& state_of);

// `names` are what else it could have meant.
std::string DescribeMiss(const Selector& selector, const std::vector<format::Function>& functions,
                         std::vector<std::string_view> names = {});

}  // namespace hookline::recorder
