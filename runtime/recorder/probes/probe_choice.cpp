#include "probes/probe_choice.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "hookline/selector/advice.h"
#include "hookline/selector/near_names.h"

namespace hookline::recorder {
namespace {

constexpr size_t kMostProbedFunctions = 1000;

// A probe costs as much as hundreds of hooks, so `*` and its like never attach one.
bool IsSpecific(const Selector& selector) {
  constexpr int kLeastLetters = 3;
  const auto is_letter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return selector.kind() != Selector::Kind::kFile && selector.kind() != Selector::Kind::kGroup &&
         (selector.ExactName() ||
          std::ranges::count_if(selector.pattern(), is_letter) >= kLeastLetters);
}

bool IsForModules(const Selector& selector) { return selector.kind() == Selector::Kind::kModule; }

// What the pass left out of a module was too small even for a hook.
bool MayProbeIn(const Selector& selector, PlainModule& module) {
  return !IsForModules(selector) ||
         (selector.Matches("", "", module.path(), "") && module.hooked_names().empty());
}

// A saved preset has thousands of exact names, so after the first few those are looked up.
class NameIndex {
 public:
  explicit NameIndex(std::vector<const std::string*> names) : names_(std::move(names)) {}

  bool HasMatch(const Selector& selector) {
    constexpr int kMostScans = 8;
    const std::optional<std::string> exact = selector.ExactName();
    if (!exact || ++scans_ <= kMostScans) {
      return std::ranges::any_of(names_,
                                 [&](auto* name) { return selector.Matches(*name, "", "", ""); });
    }
    for (; indexed_ < names_.size(); ++indexed_) {
      for (std::string& each : SpellingsOf(*names_[indexed_])) spellings_.insert(std::move(each));
    }
    return spellings_.contains(*exact);
  }

 private:
  std::vector<const std::string*> names_;
  int scans_ = 0;
  size_t indexed_ = 0;
  std::unordered_set<std::string> spellings_;
};

std::string ShortNameOf(const PlainModule& module) {
  return std::filesystem::path(module.path()).filename();
}

}  // namespace

ProbeChoice::ProbeChoice(CaptureState& capture, std::function<HitCosts()> prepare)
    : capture_(capture), prepare_(std::move(prepare)) {
  for (const Rule& rule : capture.options.rules) AddWish(rule);
  if (capture.options.frame) AddWish({true, capture.options.frame->selector});
}

void ProbeChoice::AddWish(const Rule& rule) {
  if (rule.selector.kind() != Selector::Kind::kGroup) {
    wishes_.push_back({.rule = rule, .is_withdrawn = rule.enable && !IsSpecific(rule.selector)});
    return;
  }
  for (const Group& group : capture_.options.groups) {
    if (!rule.selector.Matches("", "", "", group.name)) continue;
    for (const Selector& member : group.selectors) {
      if (member.kind() != Selector::Kind::kGroup) AddWish({rule.enable, member});
    }
  }
}

std::vector<const std::string*> ProbeChoice::HookedNames(size_t first_function) const {
  std::vector<const std::string*> names;
  for (const auto& function : std::span(capture_.catalog.functions()).subspan(first_function)) {
    if (!probed_ids_.contains(function.id)) names.push_back(&function.name);
  }
  return names;
}

void ProbeChoice::Withdraw(const std::function<std::vector<const std::string*>()>& hooked_names) {
  std::optional<NameIndex> names;
  for (Wish& wish : wishes_) {
    if (wish.is_withdrawn || !wish.rule.enable || IsForModules(wish.rule.selector)) continue;
    if (!names) names.emplace(hooked_names());
    if (!names->HasMatch(wish.rule.selector)) continue;
    wish.is_withdrawn = true;
    for (const format::FunctionId id : wish.granted) capture_.selection.Set(id, State::kOff);
  }
}

bool ProbeChoice::IsLooking() {
  const size_t count = capture_.catalog.functions().size();
  if (const size_t first = std::exchange(judged_functions_, count); first != count) {
    Withdraw([&] { return HookedNames(first); });
  }
  return std::ranges::any_of(
      wishes_, [](const Wish& wish) { return wish.rule.enable && !wish.is_withdrawn; });
}

bool ProbeChoice::AwaitsCode() const {
  return std::ranges::any_of(wishes_, [](const Wish& wish) {
    return wish.rule.enable && !wish.is_withdrawn &&
           (!wish.has_match || (!wish.granted.empty() && !wish.rule.selector.ExactName()));
  });
}

void ProbeChoice::NoteHooks(Modules modules) {
  for (PlainModule* module : modules) {
    for (Wish& wish : wishes_) {
      const Selector& selector = wish.rule.selector;
      wish.has_match |= IsForModules(selector) && selector.Matches("", "", module->path(), "");
    }
    Withdraw([&] {
      std::vector<const std::string*> names;
      for (const std::string& name : module->hooked_names()) names.push_back(&name);
      return names;
    });
  }
}

std::string ProbeChoice::Examine(Modules modules) { return Choose(modules, 0); }

void ProbeChoice::Add(std::span<const Rule> rules, Modules modules) {
  for (const Rule& rule : rules) {
    explanations_.erase(rule.selector.text());
    std::erase_if(
        wishes_, [&](const Wish& old) { return old.rule.selector.text() == rule.selector.text(); });
  }
  const size_t first = wishes_.size();
  for (const Rule& rule : rules) AddWish(rule);
  judged_functions_ = 0;
  if (const std::string refusal = Choose(modules, first); !refusal.empty()) throw Error(refusal);
}

// By wish. Aliases are one function, which the last rule to match any of them decides.
std::map<size_t, std::vector<ProbeChoice::Candidate>> ProbeChoice::FindCandidates(
    Modules modules, size_t first_wish) const {
  std::map<size_t, std::vector<Candidate>> candidates;
  for (PlainModule* module : modules) {
    std::vector<size_t> relevant;
    for (size_t i = first_wish; i < wishes_.size(); ++i) {
      const Wish& wish = wishes_[i];
      if (!wish.is_withdrawn &&
          (wish.rule.enable ? MayProbeIn(wish.rule.selector, *module) : !relevant.empty())) {
        relevant.push_back(i);
      }
    }
    if (relevant.empty()) continue;
    std::map<uint64_t, std::pair<size_t, const PlainSymbol*>> last_matches;
    for (const PlainSymbol& symbol : module->symbols()) {
      const auto last = std::find_if(relevant.rbegin(), relevant.rend(), [&](size_t i) {
        return wishes_[i].rule.selector.Matches(symbol.name, "", module->path(), "");
      });
      if (last == relevant.rend()) continue;
      auto& match = last_matches[symbol.address];
      if (match.second == nullptr || *last > match.first) match = {*last, &symbol};
    }
    for (const auto& [address, match] : last_matches) {
      if (wishes_[match.first].rule.enable)
        candidates[match.first].push_back({module, match.second});
    }
  }
  return candidates;
}

std::string ProbeChoice::Choose(Modules modules, size_t first_wish) {
  if (!IsLooking()) return "";
  NoteHooks(modules);
  std::string refusal;
  for (const auto& [index, candidates] : FindCandidates(modules, first_wish)) {
    Wish& wish = wishes_[index];
    wish.has_match = true;
    std::set<format::FunctionId> on;
    for (const format::FunctionId id : probed_ids_) {
      if (capture_.selection[id] == State::kOn) on.insert(id);
    }
    const size_t added = std::ranges::count_if(candidates, [&](const Candidate& each) {
      const auto known = ids_.find({each.module, each.symbol->address});
      return known == ids_.end() || !on.contains(known->second);
    });
    if (on.size() + added <= kMostProbedFunctions) {
      Grant(wish, candidates);
      continue;
    }
    wish.is_withdrawn = true;
    refusal = explanations_[wish.rule.selector.text()] = fmt::format(
        "'{}' would bring the number of probed functions to {}, and the limit is {}; select "
        "fewer, such as those that a recording's samples show",
        wish.rule.selector.text(), on.size() + added, kMostProbedFunctions);
  }
  return refusal;
}

void ProbeChoice::Explain(const Wish& wish, const std::string& message) {
  explanations_[wish.rule.selector.text()] = message;
  capture_.NotifyOnce(message);
}

void ProbeChoice::Grant(Wish& wish, const std::vector<Candidate>& candidates) {
  const Selector& selector = wish.rule.selector;
  HitCosts hit_costs;
  try {
    hit_costs = prepare_();
  } catch (const Error& error) {
    return Explain(wish, fmt::format("code without hooks is not recorded: {}", error.what()));
  }
  std::vector<format::Function> news;
  format::ProbeCosts costs;
  std::vector<std::string> refusals;
  for (const auto [module, symbol] : candidates) {
    const auto key = std::pair(module, symbol->address);
    if (!ids_.contains(key)) {
      ProbedFunction probed = {.module = module,
                               .address = symbol->address,
                               .is_split_off = symbol->symbol.find(".part.") != std::string::npos};
      try {
        probed.plan = module->Plan(*symbol);
      } catch (const Error& error) {
        refusals.push_back(fmt::format("cannot probe '{}' in {}: {}", symbol->name,
                                       ShortNameOf(*module), error.what()));
        continue;
      }
      format::Function& function = capture_.catalog.AddProbed(module->Describe(*symbol));
      capture_.selection.Admit(function);
      news.push_back(function);
      probed_ids_.insert(ids_[key] = probed.id = function.id);
      if (probed.plan.loops_to_entry && selector.ExactName()) {
        capture_.NotifyOnce(
            fmt::format("'{}' loops back to its first instruction, so each turn pays for a probe",
                        symbol->name));
      }
      probed.cost_ns = hit_costs.OfCall(probed.plan);
      costs.items.push_back({probed.id, probed.cost_ns});
      functions_.push_back(std::move(probed));
    }
    const format::FunctionId id = ids_[key];
    capture_.selection.Set(id, State::kOn);
    wish.granted.push_back(id);
    if (const format::Function& known = capture_.catalog.functions()[id - 1];
        !Matches(selector, known)) {
      Explain(wish, fmt::format("'{}' is the same code as '{}', and is recorded under that name",
                                symbol->name, known.name));
    }
  }
  capture_.output.AddFunctions(news);
  if (!news.empty()) capture_.output.Write(costs);
  if (refusals.empty()) return;
  Explain(wish, refusals.front() + (refusals.size() == 1
                                        ? ""
                                        : fmt::format("; nor {} more that '{}' selects",
                                                      refusals.size() - 1, selector.text())));
}

std::vector<ListedFunction> ProbeChoice::ListUnprobed(const Selector& selector, Modules modules) {
  std::vector<ListedFunction> listed;
  if (!IsSpecific(selector) ||
      (!IsForModules(selector) && NameIndex(HookedNames(0)).HasMatch(selector)))
    return {};
  for (PlainModule* module : modules) {
    if (!MayProbeIn(selector, *module)) continue;
    std::optional<uint64_t> last_address;
    for (const PlainSymbol& symbol : module->symbols()) {
      if (!ids_.contains({module, symbol.address}) &&
          selector.Matches(symbol.name, "", module->path(), "") &&
          std::exchange(last_address, symbol.address) != symbol.address) {
        listed.push_back({module->Describe(symbol), State::kOff});
      }
    }
  }
  return listed;
}

std::string ProbeChoice::DescribeMiss(const Selector& selector, Modules modules, bool is_live) {
  if (const auto known = explanations_.find(selector.text()); known != explanations_.end()) {
    return is_live ? known->second : "";
  }
  const std::vector<format::Function>& functions = capture_.catalog.functions();
  const bool has_hooks = functions.size() > probed_ids_.size();
  if (!IsSpecific(selector)) {
    if (has_hooks) return recorder::DescribeMiss(selector, functions);
    return fmt::format(
        "'{}' matches no instrumented function; to probe code without hooks, give a name or "
        "module:FILE",
        selector.text());
  }
  if (!ListUnprobed(selector, modules).empty()) {
    return is_live ? fmt::format("'{}' matches only functions that are not probed", selector.text())
                   : "";
  }
  std::vector<std::string_view> names;
  for (PlainModule* module : modules) {
    if (IsForModules(selector)) {
      names.emplace_back(module->path());
      continue;
    }
    for (const PlainSymbol& symbol : module->symbols()) names.emplace_back(symbol.name);
  }
  if (has_hooks) return recorder::DescribeMiss(selector, functions, std::move(names));
  const std::string near = SuggestNearNames(selector.pattern(), names);
  return fmt::format(
      "'{}' matches no function{}", selector.text(),
      near.empty() ? "; one that was inlined away or stripped has no symbol to probe" : near);
}

}  // namespace hookline::recorder
