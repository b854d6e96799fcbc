// What instrumented code and the thunks call.

#include <unwind.h>

#include "log.h"

namespace hookline::hooks {

#pragma GCC visibility push(hidden)
extern "C" {

HOOKLINE_MERGED void __hookline_log(uint32_t what, uintptr_t frame) {
  Log(what, frame, 0, [](void*) {});
}

// Called where control arrives by `longjmp` or an exception. It runs whether or not anything is
// on, so it leaves alone a thread that has never logged.
HOOKLINE_MERGED void __hookline_arrive(uint32_t what, uintptr_t frame) {
  abi::ThreadSlot* slot = CachedSlot();
  if (slot != nullptr && __hookline_module.process->now->control->lobby != abi::kNoSegment) {
    __hookline_log(what, frame);
  }
}

HOOKLINE_MERGED void __hookline_thread_renamed() { DescribeThread(CachedSlot()); }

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
