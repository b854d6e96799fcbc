// Other ways to sum up a call tree.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "hookline/core/call_tree.h"

namespace hookline::core {

// In both, `total_dur` leaves out a call inside another that it would be added to.
struct FunctionTotals {
  uint32_t function_id = 0;
  int64_t calls = 0;
  int64_t total_dur = 0;
  int64_t self_dur = 0;
};

struct CallEdge {
  uint32_t caller_id = 0;  // 0 for an outermost call.
  uint32_t callee_id = 0;
  int64_t calls = 0;
  int64_t total_dur = 0;
};

// The most self time first.
std::vector<FunctionTotals> Flatten(
    const CallTree& tree, size_t most = SIZE_MAX,
    const std::function<bool(const FunctionTotals&)>& is_wanted = nullptr);

// The most time first.
std::vector<CallEdge> EdgesOf(const CallTree& tree);

// The tree from the leaves up: each function, then its callers, to at most `most_levels`. A node's
// `total_dur` is the outermost node's self time by way of those callers, and `calls` its calls.
CallTree Invert(const CallTree& tree, uint32_t most_levels,
                const std::function<bool(uint32_t function_id)>& is_wanted);

}  // namespace hookline::core
