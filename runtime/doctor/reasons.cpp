#include "reasons.h"

#include <array>
#include <utility>

namespace hookline::doctor {

const Reason kGuarded{"guarded", true, "Every call can be a zone"};
const Reason kPartial{"partial", true,
                      "Some copies have no hooks, so counts are low; HOOKLINE_ALWAYS mends that"};
const Reason kManual{"manual", true, "A zone written with hookline.h"};
const Reason kAlias{"alias", false, "Shares its code with a function that has another name"};
const Reason kNoFlag{"no_flag", false, "Its file was built without the flag, or is assembly"};
const Reason kUnknown{"unknown", false, "The reason was stripped from the file"};

const Reason* ReasonFor(abi::Skip skip) {
  using enum abi::Skip;
  static constexpr auto kReasons = std::to_array<std::pair<abi::Skip, Reason>>({
      {kNever, {"never", false, "Marked HOOKLINE_NEVER"}},
      {kFilter, {"filter", false, "Excluded by the file given to hookline flags --filter"}},
      {kNaked, {"naked", false, "Naked, so no code may be added"}},
      {kInterruptHandler, {"interrupt", false, "An interrupt handler, which hooks cannot call"}},
      {kReturnsTwice, {"returns_twice", false, "Returns twice, as setjmp does"}},
      {kUsedByHooks, {"used_by_hooks", false, "Called by the hooks, or a helper of Clang's"}},
      {kSmallLeaf,
       {"small_leaf", false,
        "Short, with no loop, and no call except on the way to a throw or an exit; "
        "HOOKLINE_ALWAYS or hookline flags --all-functions adds it"}},
      {kSystemHeader,
       {"system_header", false,
        "From a system header, and inlined; an include rule in a filter keeps it"}},
      {kInlined,
       {"inlined", false, "Inlined away, so its time is its callers'; HOOKLINE_ALWAYS keeps it"}},
      {kOptimisedOut,
       {"optimised_out", false,
        "Unused, or none of its code is left; HOOKLINE_ALWAYS keeps it if it is used"}},
  });
  for (const auto& [its_skip, reason] : kReasons) {
    if (its_skip == skip) return &reason;
  }
  return nullptr;
}

}  // namespace hookline::doctor
