#pragma once

// The notes by which the preloaded library tells the recorder about the heap.

#include <cstdint>

namespace hookline::abi {

enum class HeapNote : uint8_t {
  // These two have an address as key, a size in the bits of the value, and a stack's key as text.
  kAllocated = 120,
  kResized,  // Follows `kResizing` on its thread. If it failed, the address is 0 and the size not.
  // These two have an address, and come before the allocator can hand it to another thread.
  kFreeing,
  kResizing,
  kStack,    // A key, and as text its return addresses, innermost first. It may come again.
  kMapping,  // A line of /proc/self/maps, before the first stack that runs through it.
  kStarted,  // Its key is a `HeapReach`.
};

enum class HeapReach : uint8_t { kWhole, kOwnMalloc, kOwnNew };

constexpr bool IsHeapNote(uint32_t kind) {
  return kind >= static_cast<uint32_t>(HeapNote::kAllocated) &&
         kind <= static_cast<uint32_t>(HeapNote::kStarted);
}

}  // namespace hookline::abi
