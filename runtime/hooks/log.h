#pragma once

// Writing an event into the thread's page.

#include "supply.h"

#pragma GCC visibility push(hidden)

namespace hookline::hooks {

inline abi::ThreadSlot* CachedSlot() {
  if (__hookline_module.process == nullptr) return nullptr;
  Incarnation& now = *__hookline_module.process->now;
  const abi::Buffers* buffers = now.buffers.load(std::memory_order_acquire);
  if (buffers == nullptr) return nullptr;
  const uint64_t self = ThreadPointer();
  const ThreadCache& cache = CacheFor(now, *buffers);
  for (uint32_t neighbour = 0; neighbour < 2; ++neighbour) {
    abi::ThreadSlot* slot = cache[CacheIndex(self) ^ neighbour].load(std::memory_order_relaxed);
    if (BelongsTo(slot, self)) return slot;
  }
  return nullptr;
}

// Only this thread's signal handlers compete, so x86 needs no lock prefix.
[[gnu::always_inline]] inline bool MoveCursor(abi::ThreadSlot& slot, uint64_t from, uint64_t to) {
#ifdef __x86_64__
  bool moved = false;
  asm volatile("cmpxchg %3, %1" : "=@ccz"(moved), "+m"(slot.cursor), "+a"(from) : "r"(to));
  return moved;
#else
  return slot.cursor.compare_exchange_weak(from, to, std::memory_order_relaxed);
#endif
}

// Logs an event and `extra_bytes` after it, a multiple of its size, which `fill` writes.
//
// Moving the cursor reserves the room. That fails if a signal handler has logged since the cursor
// was read, and then the clock is read again: so events stay in order and none is overwritten.
template <typename Fill>
[[gnu::always_inline]] inline void Log(uint32_t what, uint32_t frame, uint32_t extra_bytes,
                                       Fill fill) {
  abi::ThreadSlot* slot = CachedSlot();
  Incarnation& now = *__hookline_module.process->now;
  while (true) {
    const uint64_t cursor = slot != nullptr ? slot->cursor.load(std::memory_order_relaxed) : 0;
    if (!HasRoom(cursor)) {
      slot = MakeRoom(now, slot);
      if (slot == nullptr) return;
      continue;
    }
    const uint32_t room = sizeof(abi::Page) - (cursor % sizeof(abi::Page)) - sizeof(abi::Event);
    const bool fits = extra_bytes <= room;
    const uint64_t ticks = abi::ReadClock(now.buffers.load(std::memory_order_relaxed)->clock);
    if (!MoveCursor(*slot, cursor, cursor + sizeof(abi::Event) + (fits ? extra_bytes : room)))
      continue;
    auto* event = reinterpret_cast<abi::Event*>(cursor);
    event->ticks = ticks;
    event->frame = fits ? frame : room;
    if (fits) fill(event + 1);
    event->what.store(fits ? what : HOOKLINE_PADDING, std::memory_order_release);
    if (fits) return;
  }
}

inline uint32_t FlagId(const volatile uint8_t* flag) {
  return reinterpret_cast<uintptr_t>(flag) + __hookline_module.flag_id_bias;
}

}  // namespace hookline::hooks

#pragma GCC visibility pop
