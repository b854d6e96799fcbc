#include "probes/probe_stack.h"

#include <algorithm>
#include <array>

#include "probes/probe_site.h"

namespace hookline::recorder {
namespace {

bool LeavesFunction(const ProbeHit& hit) {
  const ProbeExit& exit = hit.site->exit;
  switch (exit.kind) {
    case ProbeExit::Kind::kReturn:
    case ProbeExit::Kind::kJump:
      return true;
    case ProbeExit::Kind::kBranch:
      return IsTaken(exit.condition, hit.detail);
    case ProbeExit::Kind::kComputedJump:
      return std::ranges::none_of(hit.site->left->plan.ranges, [&](CodeRange range) {
        return range.Holds(exit.address + hit.detail);
      });
    default:
      return false;
  }
}

}  // namespace

void ProbeStack::Take(const ProbeHit& hit, const TickScale& scale, ZonePairer& pairer) {
  const Tell tell = [&](uint32_t kind, uint32_t sp, format::FunctionId function) {
    const std::array<format::FunctionId, 2> functions = {0, function};
    // A call lies below the manual and inlined zones of its caller, and above a thunk that it
    // jumps to.
    const uint32_t frame = sp - (kind == HOOKLINE_LANDED ? 8 : 4);
    const abi::Event event = {
        .ticks = static_cast<uint64_t>(hit.ts_ns), .frame = frame, .what = kind | 1};
    pairer.Consume({&event, 1}, {functions, scale, event.ticks});
  };
  if (!top_) top_ = TopAbove(hit.sp);
  if (!empty() && calls_.back().is_away) EndAt(hit.sp - sizeof(uint64_t), tell);
  // A handler's own callees have their return addresses where this one has.
  Land(hit.sp + (hit.site->exit.kind == ProbeExit::Kind::kCatch ? sizeof(uint64_t) : 0), tell);
  if (hit.site->entered != nullptr) Enter(*hit.site->entered, hit.sp, tell);
  if (LeavesFunction(hit)) Leave(hit, tell);
}

// Ends the calls that lay deeper, whose returns were jumped over.
void ProbeStack::Land(uint32_t sp, const Tell& tell) {
  const size_t count = calls_.size();
  while (!empty() && *top_ - calls_.back().sp > *top_ - sp) calls_.pop_back();
  if (calls_.size() != count) tell(HOOKLINE_LANDED, sp, 0);
}

void ProbeStack::Enter(const ProbedFunction& function, uint32_t sp, const Tell& tell) {
  // As with hooks, an endless chain of tail calls has a bounded depth.
  constexpr uint32_t kMostNested = 16;
  const ProbedFunction* caller = IsOpenAt(sp) ? calls_.back().function : nullptr;
  if (caller == &function && function.plan.loops_to_entry) return;
  const bool is_away = caller != nullptr && calls_.back().is_away;
  const bool is_tail_call = is_away || (caller != nullptr && caller->module == function.module &&
                                        caller->plan.tail_callees.contains(function.address));
  if (!function.is_on || (is_tail_call && function.is_split_off)) return;
  while (!is_tail_call && IsOpenAt(sp)) calls_.pop_back();
  if (is_tail_call && calls_.back().tail_calls == kMostNested) {
    tell(HOOKLINE_EXIT_MANUAL, sp, caller->id);
    calls_.pop_back();
  }
  function.was_called = true;
  cost_ns_ += function.cost_ns;
  calls_.push_back({&function, sp, is_tail_call ? calls_.back().tail_calls + 1 : 0,
                    function.open_zones, is_away});
  tell(is_tail_call ? HOOKLINE_ENTER_MANUAL : HOOKLINE_ENTER_WITHOUT_THUNK, sp, function.id);
}

void ProbeStack::Leave(const ProbeHit& hit, const Tell& tell) {
  const ProbeSite& site = *hit.site;
  if (IsOpenAt(hit.sp)) {
    if (site.exit.IsJump() && AwaitReturn(hit)) return;
    calls_.back().function->has_ended_early |= site.exit.IsJump();
    EndAt(hit.sp, tell);
  } else if (site.exit.is_own && site.left->is_on) {
    // The pairer judges whether a return without its call shows a change of stacks.
    tell(HOOKLINE_EXIT_MANUAL, hit.sp, site.left->id);
  }
}

bool ProbeStack::AwaitReturn(const ProbeHit& hit) {
  const Call& first = calls_.end()[-1 - static_cast<int64_t>(calls_.back().tail_calls)];
  const uint64_t return_address = hit.site->exit.address + hit.return_distance;
  return calls_.back().is_away |= first.function->module == hit.site->left->module &&
                                  first.function->plan.return_places.contains(return_address);
}

void ProbeStack::EndAt(uint32_t sp, const Tell& tell) {
  for (; IsOpenAt(sp); calls_.pop_back())
    tell(HOOKLINE_EXIT_MANUAL, sp, calls_.back().function->id);
}

}  // namespace hookline::recorder
