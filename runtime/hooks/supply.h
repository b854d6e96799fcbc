#pragma once

#include "hookline/abi/buffers.h"
#include "process_state.h"

#pragma GCC visibility push(hidden)

namespace hookline::hooks {

inline uint64_t ThreadPointer() { return reinterpret_cast<uintptr_t>(__builtin_thread_pointer()); }

inline bool HasRoom(uint64_t cursor) { return cursor % sizeof(abi::Page) != 0; }

// A new thread can inherit a dead one's thread pointer with its stack. The recorder clears the
// pointer before it renews the lock, so reading them in this order never accepts a stale slot.
inline bool BelongsTo(const abi::ThreadSlot* slot, uint64_t thread_pointer) {
  return slot != nullptr && !slot->life.OwnerDied() &&
         slot->thread_pointer.load(std::memory_order_relaxed) == thread_pointer;
}

// A thread is cached at this index or, if another got there first, at its neighbour `index ^ 1`.
inline uint32_t CacheIndex(uint64_t thread_pointer) {
  return (static_cast<uint32_t>(thread_pointer) * HOOKLINE_THREAD_HASH_FACTOR) >>
         (32 - HOOKLINE_THREAD_CACHE_BITS);
}

inline ThreadCache& CacheFor(Incarnation& now, const abi::Buffers& buffers) {
  return now.thread_caches[buffers.clock == abi::Clock::kCounter ? 0 : 1];
}

// Copies this thread's name and signal stack into its slot, if it has one.
void DescribeThread(abi::ThreadSlot* slot);

// Null if no recorder has made them yet, or they are out of reach.
abi::Buffers* AttachBuffers(Incarnation& now);

// True once the recorder has done another round, which may have freed something.
bool AwaitRound(abi::Control& control, abi::Buffers& buffers, uint32_t heartbeat);

// Gives this thread a slot, `slot` if it is not null, with room for an event. Waits a while for
// the recorder if need be. Null if the event must be dropped, which is then counted.
abi::ThreadSlot* MakeRoom(Incarnation& now, abi::ThreadSlot* slot);

}  // namespace hookline::hooks

#pragma GCC visibility pop
