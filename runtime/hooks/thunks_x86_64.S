// The guard leaves the body's address in r11. Arguments and results stay in their registers; rax
// and r10 are free on entry, since variadic and nested functions do not come here.

#include <cet.h>

#include "thunks.h"

#define MODULE_COUNTER_CACHE __hookline_module+8(%rip)
#define MODULE_FLAG_ID_BIAS __hookline_module+16(%rip)

// Logs the event in r10d at the frame in rbx, and keeps every other register that can hold an
// argument or a result. The code it calls uses no x87 or AVX state.
BEGIN __hookline_log_keeping_registers
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r11
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  sub $136, %rsp
  .cfi_adjust_cfa_offset 136
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\n, 16*\n(%rsp)
  .endr
  mov %r10d, %edi
  mov %rbx, %rsi
  call __hookline_log
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16*\n(%rsp), %xmm\n
  .endr
  add $136, %rsp
  .cfi_adjust_cfa_offset -136
  .irp register, r11, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  ret
END __hookline_log_keeping_registers

// The common case of `Log` in log.h, which explains it. Leaves rax at the event, with its time
// stored, or goes to `slow`. Overwrites rdx, r10, rbx and `spare`. No lock prefix: only this
// thread's signal handlers compete for the cursor.
.macro RESERVE_EVENT spare, slow
  mov %fs:0, %rax
  imul $HOOKLINE_THREAD_HASH_FACTOR, %eax, %edx
  shr $32-HOOKLINE_THREAD_CACHE_BITS, %edx
  mov MODULE_COUNTER_CACHE, %r10
  mov (%r10,%rdx,8), %r10
  test %r10, %r10
  jz \slow
  testb $0x40, 3(%r10)  // FUTEX_OWNER_DIED
  jnz \slow
  cmp %rax, HOOKLINE_SLOT_THREAD_POINTER(%r10)
  jne \slow
  mov HOOKLINE_SLOT_CURSOR(%r10), %rbx
  test $HOOKLINE_PAGE_BYTES-1, %ebx
  jz \slow
  rdtsc
  mov %eax, \spare
  mov %rbx, %rax
  add $HOOKLINE_EVENT_BYTES, %rbx
  cmpxchg %rbx, HOOKLINE_SLOT_CURSOR(%r10)
  jne \slow
  mov \spare, (%rax)
  mov %edx, 4(%rax)
.endm

// Into r10d, from the guard's own reference to its flag.
.macro ENTRY_EVENT kind
  mov -HOOKLINE_X86_FLAG_DISPLACEMENT(%r11), %r10d
  add MODULE_FLAG_ID_BIAS, %r10d
  lea \kind-HOOKLINE_X86_JUMP(%r10,%r11), %r10d
.endm

.macro LOG_ENTRY kind, frame
  mov %rdx, -8(%rsp)
  mov %rcx, -16(%rsp)
  RESERVE_EVENT %ecx, 7f
  ENTRY_EVENT \kind
  lea \frame, %edx
  mov %edx, 8(%rax)
  mov %r10d, 12(%rax)
  mov -8(%rsp), %rdx
  mov -16(%rsp), %rcx
.endm

.macro LOG_ENTRY_SLOWLY kind, frame, then
7:
  mov -8(%rsp), %rdx
  mov -16(%rsp), %rcx
  ENTRY_EVENT \kind
  lea \frame, %rbx
  call __hookline_log_keeping_registers
  jmp \then
.endm

.macro SAVE_RBX_OR_JOIN_TAIL_CHAIN
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  xor %rsp, %rbx
  cmp $HOOKLINE_TAIL_MARK, %rbx
  je __hookline_tail_call
.endm

.macro CALL_BODY
  lea -16(%rsp), %rbx  // Where the next thunk's stack pointer is once it has pushed rbx.
  xor $HOOKLINE_TAIL_MARK, %rbx
  call *%r11
.endm

// For functions whose arguments are all in registers.
.p2align 6
BEGIN_THUNK __hookline_thunk
  SAVE_RBX_OR_JOIN_TAIL_CHAIN
  LOG_ENTRY HOOKLINE_ENTER, (%rsp)
1:
  CALL_BODY
.Lexit:
  mov %rax, %rsi
  mov %rdx, %rdi
  RESERVE_EVENT %r8d, 3f
  mov %esp, 8(%rax)
  movl $HOOKLINE_EXIT, 12(%rax)
  mov %rsi, %rax
  mov %rdi, %rdx
2:
  .cfi_remember_state
  pop %rbx
  .cfi_adjust_cfa_offset -8
  .cfi_restore %rbx
  ret
  .cfi_restore_state
3:
  mov %rsi, %rax
  mov %rdi, %rdx
  mov $HOOKLINE_EXIT, %r10d
  mov %rsp, %rbx
  call __hookline_log_keeping_registers
  jmp 2b
  LOG_ENTRY_SLOWLY HOOKLINE_ENTER, (%rsp), 1b
END __hookline_thunk

// For functions with arguments on the stack, which must be copied below the thunk's frame. The
// guard's test mask holds their size, in 16-byte units, above its lowest bit.
BEGIN_THUNK __hookline_thunk_with_stack
  SAVE_RBX_OR_JOIN_TAIL_CHAIN
  LOG_ENTRY HOOKLINE_ENTER, (%rsp)
1:
  .cfi_remember_state
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -24
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rbp  // Keeps the stack aligned.
  movzbl -HOOKLINE_X86_TEST_MASK(%r11), %eax
  dec %eax
2:
  push 16(%rbp,%rax,8)
  dec %eax
  jnz 2b
  CALL_BODY
  leave
  .cfi_restore_state
  jmp .Lexit
  LOG_ENTRY_SLOWLY HOOKLINE_ENTER, (%rsp), 1b
END __hookline_thunk_with_stack

// Entered with rbx pushed.
BEGIN __hookline_tail_call
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  LOG_ENTRY HOOKLINE_ENTER_BY_TAIL_CALL, (%rsp)
1:
  .cfi_remember_state
  pop %rbx
  .cfi_adjust_cfa_offset -8
  .cfi_restore %rbx
  jmp *%r11
  .cfi_restore_state
  LOG_ENTRY_SLOWLY HOOKLINE_ENTER_BY_TAIL_CALL, (%rsp), 1b
END __hookline_tail_call

.macro ARRIVAL name, kind
BEGIN \name
  mov $(\kind), %edi
  mov %rsp, %rsi
  jmp __hookline_arrive
END \name
.endm

ARRIVAL __hookline_resume, HOOKLINE_RESUME
ARRIVAL __hookline_landed, HOOKLINE_LANDED

// The inline hooks, for code that a thunk cannot stand in front of. They take the flag in r10, and
// keep every general register but r11 (LLVM's `preserve_most`).
BEGIN __hookline_exit
  mov $HOOKLINE_EXIT, %r11d
  jmp .Llog_inline
END __hookline_exit

BEGIN __hookline_enter
  lea HOOKLINE_ENTER_WITHOUT_THUNK(%r10), %r11d
  jmp .Llog_inline_entry
END __hookline_enter

BEGIN __hookline_enter_inlined
  lea HOOKLINE_ENTER_INLINED(%r10), %r11d
.Llog_inline_entry:
  add MODULE_FLAG_ID_BIAS, %r11d
.Llog_inline:
  .irp register, rbx, rax, rcx, rdx, r10
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  .cfi_offset %rbx, -16
  RESERVE_EVENT %ecx, 2f
  lea 40(%rsp), %edx
  mov %edx, 8(%rax)
  mov %r11d, 12(%rax)
1:
  .cfi_remember_state
  .irp register, r10, rdx, rcx, rax, rbx
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  .cfi_restore %rbx
  ret
  .cfi_restore_state
2:
  mov %r11d, %r10d
  lea 40(%rsp), %rbx
  call __hookline_log_keeping_registers
  jmp 1b
END __hookline_enter_inlined
