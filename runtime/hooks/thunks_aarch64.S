// The guard leaves in x16 the address of its four literals: the offsets from there of the flag and
// of the thunk, the size of the stack arguments in 16-byte units, and the offset of the body.

#include "thunks.h"

#define MODULE_FLAG_ID_BIAS __hookline_module+16

// Logs the event in w9 at the frame in x29, and keeps x16 and every register that can hold an
// argument or a result.
BEGIN __hookline_log_keeping_registers
  stp x29, x30, [sp, #-224]!
  .cfi_adjust_cfa_offset 224
  .cfi_offset x29, -224
  .cfi_offset x30, -216
  .macro EACH_PAIR operation
  \operation x0, x1, [sp, #16]
  \operation x2, x3, [sp, #32]
  \operation x4, x5, [sp, #48]
  \operation x6, x7, [sp, #64]
  \operation x8, x16, [sp, #80]
  \operation q0, q1, [sp, #96]
  \operation q2, q3, [sp, #128]
  \operation q4, q5, [sp, #160]
  \operation q6, q7, [sp, #192]
  .endm
  EACH_PAIR stp
  mov w0, w9
  mov x1, x29
  bl __hookline_log
  EACH_PAIR ldp
  ldp x29, x30, [sp], #224
  .cfi_adjust_cfa_offset -224
  .cfi_restore x29
  .cfi_restore x30
  ret
END __hookline_log_keeping_registers

.macro LEAVE_FRAME
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
.endm

// Into x10: the stack pointer plus `offset`, xor the mark.
.macro MARK_STACK offset
  add x10, sp, #\offset
  mov w11, #(-HOOKLINE_TAIL_MARK) & 0xffff
  movk w11, #(-HOOKLINE_TAIL_MARK) >> 16, lsl #16
  eon x10, x10, x11
.endm

.macro FLAG_ADDRESS_TO_ID register
  adrp x10, MODULE_FLAG_ID_BIAS
  ldr w10, [x10, #:lo12:MODULE_FLAG_ID_BIAS]
  add \register, \register, w10
.endm

BEGIN_THUNK __hookline_thunk
  hint #34  // bti c
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  ldr w9, [x16]
  add w9, w9, w16
  FLAG_ADDRESS_TO_ID w9
  MARK_STACK 16
  cmp x10, x19
  b.ne 1f

  orr w9, w9, #HOOKLINE_ENTER_BY_TAIL_CALL
  bl __hookline_log_keeping_registers
  .cfi_remember_state
  LEAVE_FRAME
  ldr w9, [x16, #12]
  add x16, x16, x9
  br x16
  .cfi_restore_state

1:
  bl __hookline_log_keeping_registers
  str x19, [sp, #-16]!
  .cfi_offset x19, -32
  ldr w9, [x16, #8]
  cbz w9, 3f
2:
  add x10, x29, x9, lsl #4
  ldp x10, x11, [x10]
  stp x10, x11, [sp, #-16]!
  subs w9, w9, #1
  b.ne 2b
3:
  MARK_STACK 0
  mov x19, x10
  ldr w9, [x16, #12]
  add x16, x16, x9
  blr x16

  mov w9, #HOOKLINE_EXIT
  bl __hookline_log_keeping_registers
  ldr x19, [x29, #-16]
  .cfi_restore x19
  LEAVE_FRAME
  ret
END __hookline_thunk

.macro ARRIVAL name, kind
BEGIN \name
  hint #34
  mov w0, #\kind
  sub x1, sp, #8
  b __hookline_arrive
END \name
.endm

ARRIVAL __hookline_resume, HOOKLINE_RESUME
ARRIVAL __hookline_landed, HOOKLINE_LANDED

// The inline hooks, for code that a thunk cannot stand in front of. They take the flag in x0.
.macro INLINE_ENTRY name, kind
BEGIN \name
  hint #34
  FLAG_ADDRESS_TO_ID w0
  orr w0, w0, #\kind
  sub x1, sp, #8
  b __hookline_log
END \name
.endm

INLINE_ENTRY __hookline_enter, HOOKLINE_ENTER_WITHOUT_THUNK
INLINE_ENTRY __hookline_enter_inlined, HOOKLINE_ENTER_INLINED

BEGIN __hookline_exit
  hint #34
  mov w0, #HOOKLINE_EXIT
  sub x1, sp, #8
  b __hookline_log
END __hookline_exit

// Says that this file suits branch target identification; without it the whole program loses that.
.section .note.gnu.property, "a", %note
.p2align 3
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000000, 4, 3, 0
