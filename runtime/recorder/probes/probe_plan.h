#pragma once

// Where to put probes so as to see each call of a function begin and end. A return probe would
// replace the return address, and so end a program that throws through it.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "probes/machine_code.h"

namespace hookline::recorder {

// An instruction at which calls may end.
struct ProbeExit {
  enum class Kind : uint8_t {
    kNone,
    kReturn,
    kJump,  // To code that cannot be followed, as are the next two if they go there.
    kBranch,
    kComputedJump,
    kCatch,     // The start of a function that each exception handler calls.
    kLongJump,  // The last instruction of `longjmp`.
    kLoader,    // Where the dynamic loader tells debuggers of new code, before that runs.
  };

  uint64_t address = 0;
  Kind kind = Kind::kNone;
  bool is_own = false;  // Not in a function that was reached by a tail call.
  uint8_t condition = 0;
  computed_jump jump{};

  [[nodiscard]] bool IsJump() const { return kind >= Kind::kJump && kind <= Kind::kComputedJump; }
};

struct ProbePlan {
  uint64_t entry = 0;  // The first instruction that can be probed.
  std::vector<ProbeExit> exits;
  std::vector<CodeRange> ranges;    // All the code that was followed.
  std::set<uint64_t> tail_callees;  // Their returns end this function's calls too.
  bool entry_is_emulated = false;
  bool loops_to_entry = false;
  // Where its direct callers resume, if it has a tail call that cannot be followed.
  std::set<uint64_t> return_places;
};

// What one hit adds to the program's time.
struct HitCosts {
  uint32_t emulated_ns = 0;
  uint32_t stepped_ns = 0;

  [[nodiscard]] uint32_t OfCall(const ProbePlan& plan) const;
};

// Tail calls are not followed to where `has_hooks`. Throws `Error`, with the reason, if the
// function cannot be decoded with certainty.
ProbePlan PlanProbes(const CodeMap& map, uint64_t address,
                     const std::function<bool(uint64_t)>& has_hooks);

// Where a thread shows that an exception or `longjmp` has skipped some returns, or that it has
// loaded code.
std::vector<ProbeExit> FindLandings(const CodeMap& map);

}  // namespace hookline::recorder
