#pragma once

// The numbers that the thunks' assembly shares with C++, which asserts each offset.

#define HOOKLINE_PAGE_BYTES 32768
#define HOOKLINE_EVENT_BYTES 16

// An event's `what`: a kind in the top bits and, for an entry, the function's flag id below.
#define HOOKLINE_FLAG_ID_BITS 26
#define HOOKLINE_ENTER (0 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_ENTER_BY_TAIL_CALL (1 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_ENTER_WITHOUT_THUNK (2 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_ENTER_INLINED (3 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_EXIT (4 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_UNWIND (5 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_RESUME (6 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_ENTER_MANUAL (7 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_EXIT_MANUAL (8 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_LANDED (9 << HOOKLINE_FLAG_ID_BITS)
// From here on, an event's `frame` is the number of bytes that follow it.
#define HOOKLINE_NOTE (10 << HOOKLINE_FLAG_ID_BITS)
#define HOOKLINE_PADDING (11 << HOOKLINE_FLAG_ID_BITS)

#define HOOKLINE_SLOT_THREAD_POINTER 48
#define HOOKLINE_SLOT_CURSOR 56

// Distances from the parts of a guard to the function's body, which follows it.
#define HOOKLINE_X86_FLAG_DISPLACEMENT 7
#define HOOKLINE_X86_TEST_MASK 3
#define HOOKLINE_X86_JUMP 2
