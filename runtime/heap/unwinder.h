#pragma once

// Walks the running thread's stack without frame pointers, locks, allocations or system calls.
// libunwind's cached walk opens a pipe in the program, and writes to that descriptor even after
// the program has closed it and opened a file of its own.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "call_frames.h"

namespace hookline::heap {

struct CallStack {
  std::array<uintptr_t, 256> return_addresses;  // Innermost first. If cut, it ends in 0.
  size_t depth;
  uint64_t hash;
};

// It starts as all zeros.
class Unwinder {
 public:
  // From the frame that `first` returns to.
  void Walk(uintptr_t first, CallStack& stack);
  // When code has been unloaded.
  void Forget();

 private:
  // An address's low half-word is its index, or that of its neighbour.
  struct alignas(8) KnownRule {
    uint32_t upper_address;
    FrameRule rule;
  };

  FrameRule RuleAt(uintptr_t return_address);

  std::array<std::atomic<KnownRule>, 1 << 16> rules_;
};

}  // namespace hookline::heap
