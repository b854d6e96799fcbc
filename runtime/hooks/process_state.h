#pragma once

// Every module carries its own copy of the runtime's code and all share this state, which holds no
// pointer into any module. So a module can be unloaded just as if it were not instrumented.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "hookline/abi/buffers.h"
#include "hookline/abi/control.h"
#include "thread_cache.h"

// On each definition with external linkage: `ld -r` can leave several copies in one module.
#define HOOKLINE_MERGED [[gnu::weak]]

#pragma GCC visibility push(hidden)

namespace hookline::hooks {

// The largest page size of the machine's kernels.
inline constexpr size_t kMappingUnit = abi::kThisMachine == abi::Machine::kX86 ? 4096 : 65536;

using ThreadCache = std::array<std::atomic<abi::ThreadSlot*>, 1 << HOOKLINE_THREAD_CACHE_BITS>;

// The kernel zeroes this part in any child, so that no child can write to its parent's buffers.
struct Incarnation {
  abi::Control* control;
  int32_t control_segment;
  std::atomic<abi::Buffers*> buffers;
  // Indexed by `abi::Clock`. The thunks read the counter, so they look only in its cache.
  std::array<ThreadCache, 2> thread_caches;
};

struct ProcessState {
  abi::Control* inherited_control;  // The same as `now.control`, but kept across a fork.
  Incarnation* now;
};

// One per module. The thunks and the ELF note depend on this order.
struct ModuleState {
  ProcessState* process;
  ThreadCache* counter_cache;
  uint32_t flag_id_bias;  // Added to a flag's address, gives its id.
};

// The state that this process's modules share, made on first use. Null if memory is short.
ProcessState* FindProcessState();

}  // namespace hookline::hooks

extern "C" {
extern hookline::hooks::ModuleState __hookline_module;
extern uint8_t __start_hookline_flags[];
extern uint8_t __stop_hookline_flags[];
}

#pragma GCC visibility pop
