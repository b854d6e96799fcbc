// The runtime as hookline.h carries it: what its macros call, and all that this needs.

// NOLINTBEGIN(bugprone-suspicious-include): one unit gives one piece of assembly.
#include "module_start.cpp"
#include "process_state.cpp"
#include "supply.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include "hookline/abi/note_kinds.h"
#include "log.h"

// Passes on the caller's stack pointer, less 8, as the inline hooks give it.
asm(R"(
  .text
  .weak __hookline_zone_begin
  .hidden __hookline_zone_begin
  .type __hookline_zone_begin, %function
__hookline_zone_begin:)"
#ifdef __x86_64__
    "\n  mov %rsp, %rsi\n  jmp __hookline_zone_begin_at\n"
#else
    "\n  sub x1, sp, #8\n  b __hookline_zone_begin_at\n"
#endif
);

namespace hookline::hooks {
namespace {

// The round that is under way may have missed what was just logged; the one after it cannot.
void AwaitTwoRounds(Incarnation& now) {
  abi::Buffers* buffers = now.buffers;
  for (int round = 0; buffers != nullptr && round < 2; ++round) {
    if (!AwaitRound(*now.control, *buffers, buffers->heartbeat)) return;
  }
}

}  // namespace

#pragma GCC visibility push(hidden)
extern "C" {

HOOKLINE_MERGED uintptr_t __hookline_zone_begin_at(const volatile uint8_t* flag, uintptr_t frame) {
  Log(HOOKLINE_ENTER_MANUAL | FlagId(flag), frame, 0, [](void*) {});
  return frame;
}

HOOKLINE_MERGED void __hookline_zone_end(const volatile uint8_t* flag, uintptr_t frame) {
  Log(HOOKLINE_EXIT_MANUAL | FlagId(flag), frame, 0, [](void*) {});
}

HOOKLINE_MERGED void __hookline_note(const volatile uint8_t* flag, uint32_t kind, uint64_t key,
                                     double value, const char* text) {
  uint32_t length = 0;
  while (text != nullptr && length < abi::kMaxNoteTextBytes && text[length] != '\0') ++length;
  const uint32_t bytes =
      (sizeof(abi::Note) + length + sizeof(abi::Event) - 1) & -sizeof(abi::Event);
  Log(HOOKLINE_NOTE | FlagId(flag), bytes, bytes, [&](void* place) {
    auto* note = static_cast<abi::Note*>(place);
    *note = {.key = key, .value = value, .kind = kind, .text_bytes = length};
    for (uint32_t i = 0; i < length; ++i) reinterpret_cast<char*>(note + 1)[i] = text[i];
  });
  if (kind >= HOOKLINE_NOTE_ENABLE) AwaitTwoRounds(*__hookline_module.process->now);
}

HOOKLINE_MERGED void __hookline_name_thread(const char* text) {
  Syscall(SYS_prctl, PR_SET_NAME, text);
  DescribeThread(CachedSlot());
}
}
#pragma GCC visibility pop

}  // namespace hookline::hooks
