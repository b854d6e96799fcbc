#pragma once

// The allocator that the program would use without this library, which still does all the work.

#include <cstddef>

#include "hookline/abi/heap.h"

namespace hookline::heap {

struct Allocator {
  void* (*malloc)(size_t);
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  void (*free)(void*);
  void* (*memalign)(size_t, size_t);
  void* (*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void**, size_t, size_t);
  void* (*valloc)(size_t);
  void* (*pvalloc)(size_t);
};

// Until `FindAllocator` has returned, it serves the few blocks that the search itself may need.
extern Allocator next;

void FindAllocator();
// Such a block must not be given to `next`.
bool IsEarlyBlock(const void* block);
// Copies one into a block of `next`.
void* MoveEarlyBlock(const void* block, size_t bytes);

abi::HeapReach FindReach();

}  // namespace hookline::heap
