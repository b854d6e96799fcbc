#pragma once

#include <cstdint>

#include "hookline/format/records.h"

namespace hookline::recorder {

// A tail call nests in its caller. Past this many, each replaces the one before, so that an endless
// chain has a bounded depth.
inline constexpr uint8_t kMaxNestedTailCalls = 16;

// An entry of a pairer's stack.
struct OpenZone {
  enum class Hook : uint8_t { kInBody, kInlined, kManual, kThunk };

  // The low bit keeps every real depth above the sentinel's 0. The next is clear, so that adding 1
  // cannot wrap round to that.
  static uint32_t DepthOf(uint32_t bytes_below_top) { return (bytes_below_top | 1) & ~2U; }

  // Bytes below the top of the thread's stack, modulo 2^32. Signal and fiber stacks thus come out
  // deeper than the thread's own, wherever they lie, and their zones nest.
  uint32_t depth_bytes;
  format::FunctionId function;
  int64_t start_units;
  uint8_t tail_calls;  // How many zones below it share its exit.
  Hook hook;
};

}  // namespace hookline::recorder
