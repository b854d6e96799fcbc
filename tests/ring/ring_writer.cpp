#include "ring_writer.h"

#include <new>

#include "hookline/abi/note_kinds.h"
#include "supply.cpp"  // NOLINT(bugprone-suspicious-include)

#ifdef HOOKLINE_WEAKEN_ORDERING
#define memory_order_release memory_order_relaxed
#endif
#include "log.h"
#undef memory_order_release

hookline::hooks::ModuleState __hookline_module;
asm(".pushsection hookline_flags, \"awR\", %nobits\n.zero 1\n.popsection");

namespace hookline::testing {

void ConnectHooks(abi::Control& control, abi::Buffers& buffers) {
  static hooks::Incarnation now;
  static hooks::ProcessState process = {.now = &now};
  new (&now) hooks::Incarnation{.control = &control, .buffers = &buffers};
  __hookline_module.process = &process;
}

void LogEvent(uint32_t what, uint32_t frame) {
  hooks::Log(what, frame, 0, [](void*) {});
}

void LogCounter(uint32_t flag_id, uint64_t key) {
  constexpr uint32_t kBytes = 2 * sizeof(abi::Event);
  hooks::Log(HOOKLINE_NOTE | flag_id, kBytes, kBytes, [key](void* place) {
    *static_cast<abi::Note*>(place) = {.key = key, .kind = HOOKLINE_NOTE_COUNTER};
  });
}

}  // namespace hookline::testing
