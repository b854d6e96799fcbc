#pragma once

// What both machines' thunks share. Assembly only.
//
// A guard whose flag is on jumps to a thunk with the address of the function's body. The thunk
// logs the entry, calls the body and logs the exit.
//
// While the body runs, a callee-saved register holds the body's own stack pointer xor
// HOOKLINE_TAIL_MARK. A tail call restores both, so the next thunk can tell that one is already
// waiting to log the exit, and jumps to its body without a frame. Chains of tail calls thus take no
// more stack than they did.

#include "hookline/abi/layout.h"
#include "thread_cache.h"

#define HOOKLINE_TAIL_MARK (-0x484c5443)

// clang-format off
.macro BEGIN name
  .p2align 4
  .weak \name
  .hidden \name
  .type \name, %function
\name:
  .cfi_startproc
.endm

.macro BEGIN_THUNK name
  BEGIN \name
  .cfi_personality 0x1b, __hookline_personality  // A 32-bit offset from the table itself.
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.section .note.GNU-stack, "", %progbits
.text
