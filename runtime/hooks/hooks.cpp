// What instrumented code and the thunks call.

#include <sys/prctl.h>
#include <unwind.h>

#include "kernel.h"
#include "supply.h"

namespace hookline::hooks {
namespace {

abi::ThreadSlot* CachedSlot() {
  if (__hookline_module.process == nullptr) return nullptr;
  Incarnation& now = *__hookline_module.process->now;
  const abi::Buffers* buffers = now.buffers.load(std::memory_order_acquire);
  if (buffers == nullptr) return nullptr;
  const uint64_t self = ThreadPointer();
  const ThreadCache& cache = CacheFor(now, *buffers);
  abi::ThreadSlot* slot = cache[CacheIndex(self)].load(std::memory_order_relaxed);
  if (BelongsTo(slot, self)) return slot;
  slot = cache[CacheIndex(self) ^ 1].load(std::memory_order_relaxed);
  return BelongsTo(slot, self) ? slot : nullptr;
}

// Moving the cursor reserves the event. That fails if a signal handler has logged since the cursor
// was read, and then the clock is read again: so events stay in order and none is overwritten.
void Log(abi::ThreadSlot* slot, uint32_t what, uintptr_t frame) {
  Incarnation& now = *__hookline_module.process->now;
  while (true) {
    uint64_t cursor = slot != nullptr ? slot->cursor.load(std::memory_order_relaxed) : 0;
    if (!HasRoom(cursor)) {
      slot = MakeRoom(now, slot);
      if (slot == nullptr) return;
      continue;
    }
    const uint64_t ticks = abi::ReadClock(now.buffers.load(std::memory_order_relaxed)->clock);
    if (slot->cursor.compare_exchange_weak(cursor, cursor + sizeof(abi::Event),
                                           std::memory_order_relaxed)) {
      auto& event = *reinterpret_cast<abi::Event*>(cursor);
      event.ticks = ticks;
      event.frame = frame;
      event.what.store(what, std::memory_order_release);
      return;
    }
  }
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

HOOKLINE_MERGED void __hookline_log(uint32_t what, uintptr_t frame) {
  Log(CachedSlot(), what, frame);
}

// Called where control arrives by `longjmp` or an exception. It runs whether or not anything is
// on, so it leaves alone a thread that has never logged.
HOOKLINE_MERGED void __hookline_resume_at(uintptr_t frame) {
  abi::ThreadSlot* slot = CachedSlot();
  if (slot != nullptr && __hookline_module.process->now->control->lobby != abi::kNoSegment) {
    Log(slot, HOOKLINE_RESUME, frame);
  }
}

HOOKLINE_MERGED void __hookline_thread_renamed() {
  if (abi::ThreadSlot* slot = CachedSlot()) {
    Syscall(SYS_prctl, PR_GET_NAME, slot->name.data());
  }
}

// The thunks' personality routine. The unwinder calls it as an exception or a cancellation passes
// each one, also between C functions that have no cleanup code.
HOOKLINE_MERGED _Unwind_Reason_Code __hookline_personality(int /*version*/, _Unwind_Action actions,
                                                           uint64_t /*exception_class*/,
                                                           _Unwind_Exception* /*exception*/,
                                                           _Unwind_Context* /*context*/) {
  if ((actions & _UA_CLEANUP_PHASE) != 0) __hookline_log(HOOKLINE_UNWIND, 0);
  return _URC_CONTINUE_UNWIND;
}
}
#pragma GCC visibility pop

}  // namespace hookline::hooks
