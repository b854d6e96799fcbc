// The runtime as hookline.h carries it: what its macros call, and all that this needs.

// NOLINTBEGIN(bugprone-suspicious-include): one unit gives one piece of assembly.
#include "module_start.cpp"
#include "process_state.cpp"
#include "supply.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include <sys/uio.h>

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

// Passes on the caller's registers, in the order of `stacks::Registers`.
asm(R"(
  .weak __hookline_copy_stack
  .hidden __hookline_copy_stack
  .type __hookline_copy_stack, %function
__hookline_copy_stack:)"
#ifdef __x86_64__
    "\n  mov (%rsp), %rsi\n  lea 8(%rsp), %rdx\n  mov %rbp, %rcx\n  mov %rbx, %r8\n"
    "  jmp __hookline_copy_stack_at\n"
#else
    "\n  mov x1, x30\n  mov x2, sp\n  mov x3, x29\n  mov x4, x30\n  b __hookline_copy_stack_at\n"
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

// Returns how many bytes it sent. A fiber's stack may end anywhere, so bytes that are not sure to
// be there are read by the kernel, which answers with an error and not a signal.
uint32_t SendStackBytes(const volatile uint8_t* flag, uint32_t kind, uintptr_t address,
                        uint32_t length, bool is_mapped) {
  const uint32_t bytes =
      (sizeof(abi::Note) + length + sizeof(abi::Event) - 1) & -sizeof(abi::Event);
  uint32_t sent = 0;
  Log(HOOKLINE_NOTE | FlagId(flag), bytes, bytes, [&](void* place) {
    auto* note = static_cast<abi::Note*>(place);
    auto* words = reinterpret_cast<uint64_t*>(address);
    const iovec from = {words, length};
    const iovec to = {note + 1, length};
    for (uint32_t i = 0; is_mapped && i < length / 8; ++i) {
      static_cast<uint64_t*>(to.iov_base)[i] = words[i];
    }
    if (is_mapped || Syscall(SYS_process_vm_readv, Syscall(SYS_gettid), &to, 1, &from, 1) > 0) {
      sent = length;
    }
    *note = {.key = address, .kind = kind, .text_bytes = sent};
  });
  return sent;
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

HOOKLINE_MERGED void __hookline_copy_stack_at(const volatile uint8_t* flag, uint64_t return_address,
                                              uint64_t sp, uint64_t fp, uint64_t other) {
  constexpr uint32_t kPiece = abi::kMaxNoteTextBytes;  // No page is smaller.
  const std::array registers = {return_address, sp, fp, other};
  SendStackBytes(flag, HOOKLINE_NOTE_STACK_REGISTERS, reinterpret_cast<uintptr_t>(&registers),
                 sizeof registers, /*is_mapped=*/true);
  const uint64_t height = StackTop() - sp;
  for (uint64_t done = 0, sent = 1; sent != 0 && done < height && done < HOOKLINE_MOST_STACK_BYTES;
       done += sent) {
    sent = SendStackBytes(flag, HOOKLINE_NOTE_STACK_BYTES, sp + done,
                          kPiece - ((sp + done) % kPiece), /*is_mapped=*/done == 0);
  }
}

HOOKLINE_MERGED void __hookline_name_thread(const char* text) {
  Syscall(SYS_prctl, PR_SET_NAME, text);
  DescribeThread(CachedSlot());
}
}
#pragma GCC visibility pop

}  // namespace hookline::hooks
