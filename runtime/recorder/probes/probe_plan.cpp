#include "probes/probe_plan.h"

#include <algorithm>

#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

// Each function that is followed makes its other callers pay for probes too.
constexpr size_t kMostTailCallees = 16;

// Follows one function's flow of control, so that only what can run is ever probed.
class FlowWalk {
 public:
  FlowWalk(const CodeMap& map, const std::function<bool(uint64_t)>& has_hooks, ProbePlan& plan,
           uint64_t start, bool is_own)
      : map_(map), has_hooks_(has_hooks), plan_(plan), start_(start), is_own_(is_own) {}

  void Run() {
    if (map_.HasFrameAt(start_)) Fail("it is not entered by a call");
    Load(start_);
    if (is_own_) FindEntry();
    pending_.push_back(start_);
    while (!pending_.empty()) {
      const uint64_t address = pending_.back();
      pending_.pop_back();
      if (!seen_.insert(address).second) continue;
      const auto step = steps_.find(address);
      if (step == steps_.end())
        Fail("it jumps into the middle of an instruction, at {:#x}", address);
      Visit(step->second);
    }
  }

 private:
  void Load(uint64_t address) {
    if (IsLoaded(address)) return;
    const std::optional<CodeRange> range = map_.RangeAt(address);
    if (!range) Fail("the extent of its code at {:#x} is unknown", address);
    steps_.merge(DecodeRange(map_.code(), *range));
    ranges_.push_back(*range);
    plan_.ranges.push_back(*range);
    if (map_.HasLandingPads(address)) ReachAll(*range);
  }

  [[nodiscard]] bool IsLoaded(uint64_t address) const {
    return std::ranges::any_of(ranges_, [&](CodeRange range) { return range.Holds(address); });
  }

  // For a range with places that only a table leads to.
  void ReachAll(CodeRange range) {
    if (!wholly_reached_.insert(range.begin).second) return;
    for (auto at = steps_.lower_bound(range.begin); at != steps_.lower_bound(range.end); ++at) {
      pending_.push_back(at->first);
    }
  }

  // A table of jumps may be all that leads to a cold part.
  void ReachSwitchCases(uint64_t address) {
    if (wholly_reached_.contains(map_.RangeAt(address).value_or(ranges_.front()).begin)) return;
    const stacks::Symbol* own = stacks::SymbolAt(map_.symbols(), start_);
    for (const stacks::Symbol& symbol : map_.symbols()) {
      if (own != nullptr && symbol.name.starts_with(own->name) &&
          std::string_view(symbol.name).substr(own->name.size()).starts_with(".cold")) {
        Load(symbol.address);
      }
    }
    for (const CodeRange range : ranges_) ReachAll(range);
  }

  void FindEntry() {
    auto step = steps_.find(start_);
    while (step != steps_.end() && !step->second.can_be_probed &&
           step->second.flow == Flow::kOnward) {
      ++step;
    }
    if (step == steps_.end() || !step->second.can_be_probed || map_.HasFrameAt(step->first)) {
      Fail("the kernel cannot probe its first instruction");
    }
    plan_.entry = step->first;
    plan_.entry_is_emulated = step->second.is_emulated;
  }

  void Visit(const MachineStep& step) {
    if (step.flow == Flow::kReturn) return AddExit(step, ProbeExit::Kind::kReturn);
    if (step.flow == Flow::kComputedJump) return VisitComputedJump(step);
    if (step.flow == Flow::kJump || step.flow == Flow::kBranch) VisitJump(step);
    if (step.flow == Flow::kJump || step.flow == Flow::kStop) return;
    if (IsLoaded(step.next)) return pending_.push_back(step.next);
    // A last call does not return, and what only a table could reach may be padding.
    const bool may_end = step.flow == Flow::kCall || !wholly_reached_.empty() ||
                         map_.HasFrameAt(step.address) || !step.can_be_probed;
    if (!may_end && !FollowTailCall(step.next)) Fail("it runs on past its end");
  }

  void VisitJump(const MachineStep& step) {
    if (is_own_ && step.target >= start_ && step.target <= plan_.entry) plan_.loops_to_entry = true;
    if (IsLoaded(step.target) || map_.HasFrameAt(step.address) || IsInColdPart(step.target)) {
      Load(step.target);
      return pending_.push_back(step.target);
    }
    if (FollowTailCall(step.target)) return;
    if (step.flow == Flow::kBranch && !step.condition) Fail("it leaves by an unusual branch");
    if (step.flow == Flow::kJump && FollowSlot(step, map_.linkage().SlotOfStub(step.target)))
      return;
    AddExit(step, step.flow == Flow::kJump ? ProbeExit::Kind::kJump : ProbeExit::Kind::kBranch);
  }

  [[nodiscard]] bool IsInColdPart(uint64_t address) const {
    const stacks::Symbol* symbol = stacks::SymbolAt(map_.symbols(), address);
    return symbol != nullptr && IsColdPart(*symbol);
  }

  // With a frame on the stack, it stays within the function. Without, only its target will tell.
  void VisitComputedJump(const MachineStep& step) {
    const std::optional<computed_jump> jump = ParseComputedJump(step);
    if (jump) ReachSwitchCases(step.address);
    if (step.is_switch || map_.HasFrameAt(step.address)) return;
    if (!jump && FollowSlot(step, AddressNamedBy(step))) return;
    AddExit(step, jump ? ProbeExit::Kind::kComputedJump : ProbeExit::Kind::kJump);
    plan_.exits.back().jump = jump.value_or(computed_jump{});
  }

  // A library reaches its own exported functions through pointers, which may lead elsewhere.
  bool FollowSlot(const MachineStep& step, std::optional<uint64_t> slot) {
    const std::optional<uint64_t> function = map_.linkage().OwnFunctionAt(slot.value_or(0));
    if (!function || !FollowTailCall(*function)) return false;
    AddExit(step, ProbeExit::Kind::kComputedJump);
    plan_.exits.back().jump = {.displacement = static_cast<int64_t>(*slot - step.address),
                               .base = PROBE_IP,
                               .index = -1,
                               .reads_memory = 1};
    return true;
  }

  bool FollowTailCall(uint64_t target) {
    if (plan_.tail_callees.contains(target)) return true;
    if (plan_.tail_callees.size() >= kMostTailCallees || has_hooks_(target)) return false;
    ProbePlan wider = plan_;
    wider.tail_callees.insert(target);
    try {
      FlowWalk(map_, has_hooks_, wider, target, /*is_own=*/false).Run();
    } catch (const Error&) {
      return false;
    }
    plan_ = std::move(wider);
    return true;
  }

  void AddExit(const MachineStep& step, ProbeExit::Kind kind) {
    if (!step.can_be_probed) Fail("the kernel cannot probe its exit at {:#x}", step.address);
    plan_.exits.push_back({step.address, kind, is_own_, step.condition.value_or(0)});
  }

  const CodeMap& map_;
  const std::function<bool(uint64_t)>& has_hooks_;
  ProbePlan& plan_;
  uint64_t start_;
  bool is_own_;
  MachineSteps steps_;
  std::vector<CodeRange> ranges_;
  std::set<uint64_t> wholly_reached_;
  std::set<uint64_t> seen_;
  std::vector<uint64_t> pending_;
};

MachineSteps StepsIfCertain(const CodeMap& map, uint64_t address) try {
  const std::optional<CodeRange> range = map.RangeAt(address);
  return range ? DecodeRange(map.code(), *range) : MachineSteps();
} catch (const Error&) {
  return {};
}

std::set<uint64_t> FindReturnPlaces(const CodeMap& map, uint64_t function) {
  constexpr size_t kMostCallers = 16;
  std::vector<uint64_t> calls = map.linkage().LikelyCallsOf(function);
  calls.resize(std::min(calls.size(), kMostCallers));
  std::set<uint64_t> places;
  MachineSteps steps;
  for (const uint64_t address : calls) {
    if (!steps.contains(address)) steps = StepsIfCertain(map, address);
    const auto call = steps.find(address);
    if (call == steps.end() || call->second.flow != Flow::kCall) continue;
    const auto next = std::next(call);
    if (next != steps.end() && next->second.can_be_probed) places.insert(next->first);
  }
  return places;
}

// The C library leaves the jump itself to a helper that has no public name.
void AddLongJumps(const CodeMap& map, uint64_t address, std::vector<ProbeExit>& landings) {
  std::set<uint64_t> candidates = {address};
  for (const auto& [at, step] : StepsIfCertain(map, address)) candidates.insert(step.target);
  for (const uint64_t candidate : candidates) {
    bool has_set_stack = false;
    for (const auto& [at, step] : StepsIfCertain(map, candidate)) {
      has_set_stack |= step.operands.starts_with("rsp, r") || step.operands.starts_with("rsp, q");
      if (has_set_stack && step.flow == Flow::kComputedJump && step.can_be_probed) {
        landings.push_back({at, ProbeExit::Kind::kLongJump});
      }
    }
  }
}

}  // namespace

uint32_t HitCosts::OfCall(const ProbePlan& plan) const {
  uint32_t exit_ns = 0;
  for (const ProbeExit& exit : plan.exits) {
    if (exit.address == plan.entry) continue;
    exit_ns = std::max(exit_ns, exit.kind == ProbeExit::Kind::kReturn ? stepped_ns : emulated_ns);
  }
  return (plan.entry_is_emulated ? emulated_ns : stepped_ns) + exit_ns;
}

ProbePlan PlanProbes(const CodeMap& map, uint64_t address,
                     const std::function<bool(uint64_t)>& has_hooks) {
  ProbePlan plan;
  FlowWalk(map, has_hooks, plan, address, /*is_own=*/true).Run();
  if (std::ranges::any_of(plan.exits, &ProbeExit::IsJump))
    plan.return_places = FindReturnPlaces(map, address);
  return plan;
}

std::vector<ProbeExit> FindLandings(const CodeMap& map) {
  std::vector<ProbeExit> landings;
  for (const stacks::Symbol& symbol : map.symbols()) {
    if (symbol.name == "longjmp" || symbol.name == "__longjmp_chk") {
      AddLongJumps(map, symbol.address, landings);
    } else if (symbol.name == "__cxa_begin_catch" || symbol.name == "_dl_debug_state") {
      const MachineSteps steps = StepsIfCertain(map, symbol.address);
      if (steps.empty() || !steps.begin()->second.can_be_probed) continue;
      landings.push_back({symbol.address, symbol.name == "_dl_debug_state"
                                              ? ProbeExit::Kind::kLoader
                                              : ProbeExit::Kind::kCatch});
    }
  }
  return landings;
}

}  // namespace hookline::recorder
