#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "capture_state.h"
#include "probes/plain_module.h"
#include "probes/probe_site.h"

namespace hookline::recorder {

// Decides which functions without hooks the rules mean, and enters those in the catalog. From then
// on the selection says whether each is on, as for any other function.
class ProbeChoice {
 public:
  using Modules = std::span<PlainModule* const>;

  // `prepare` is called before any function is entered, and throws `Error` if none can be probed.
  ProbeChoice(CaptureState& capture, std::function<HitCosts()> prepare);

  // Whether any rule may yet mean a function without hooks.
  bool IsLooking();
  // Whether a rule is likely to mean some in code that has yet to be loaded.
  [[nodiscard]] bool AwaitsCode() const;
  // Withdraws the rules that turn out to match instrumented functions.
  void NoteHooks(Modules modules);
  // Applies all the rules to new modules. Returns why a rule was refused for its breadth, if any
  // was.
  std::string Examine(Modules modules);
  // Applies new rules to known modules. Throws `Error` if one means too many functions.
  void Add(std::span<const Rule> rules, Modules modules);

  // What enabling it would add.
  std::vector<ListedFunction> ListUnprobed(const Selector& selector, Modules modules);
  // Why a selector matches nothing in the catalog; empty if the user knows.
  std::string DescribeMiss(const Selector& selector, Modules modules, bool is_live);

  [[nodiscard]] std::deque<ProbedFunction>& functions() { return functions_; }

 private:
  struct Wish {
    Rule rule;
    bool is_withdrawn = false;
    bool has_match = false;
    std::vector<format::FunctionId> granted;
  };
  struct Candidate {
    PlainModule* module;
    const PlainSymbol* symbol;
  };

  void AddWish(const Rule& rule);
  void Withdraw(const std::function<std::vector<const std::string*>()>& hooked_names);
  [[nodiscard]] std::vector<const std::string*> HookedNames(size_t first_function) const;
  [[nodiscard]] std::map<size_t, std::vector<Candidate>> FindCandidates(Modules modules,
                                                                        size_t first_wish) const;
  std::string Choose(Modules modules, size_t first_wish);
  void Grant(Wish& wish, const std::vector<Candidate>& candidates);

  void Explain(const Wish& wish, const std::string& message);

  CaptureState& capture_;
  std::function<HitCosts()> prepare_;
  std::vector<Wish> wishes_;  // Later ones win.
  size_t judged_functions_ = 0;
  std::deque<ProbedFunction> functions_;
  std::map<std::pair<const PlainModule*, uint64_t>, format::FunctionId> ids_;
  std::set<format::FunctionId> probed_ids_;
  std::map<std::string, std::string> explanations_;  // By selector.
};

}  // namespace hookline::recorder
