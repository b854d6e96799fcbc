/* The numbers that hookline.h shares with the recorder. The kinds up to FREE are stored in traces.
 */
#ifndef HOOKLINE_NOTE_KINDS_H
#define HOOKLINE_NOTE_KINDS_H

#define HOOKLINE_TRAIT_MANUAL 16
#define HOOKLINE_TRAIT_NOTE 32
#define HOOKLINE_TRAIT_BITS 6

#define HOOKLINE_NOTE_ZONE_TEXT 0
#define HOOKLINE_NOTE_ZONE_VALUE 1
#define HOOKLINE_NOTE_FRAME_MARK 2
#define HOOKLINE_NOTE_FRAME_BEGIN 3
#define HOOKLINE_NOTE_FRAME_END 4
#define HOOKLINE_NOTE_SPAN_BEGIN 5
#define HOOKLINE_NOTE_SPAN_END 6
#define HOOKLINE_NOTE_FLOW 7
#define HOOKLINE_NOTE_COUNTER 8
#define HOOKLINE_NOTE_MESSAGE 9
#define HOOKLINE_NOTE_LOCK_WAIT 10
#define HOOKLINE_NOTE_LOCK_HELD 11
#define HOOKLINE_NOTE_LOCK_RELEASE 12
#define HOOKLINE_NOTE_ALLOC 13
#define HOOKLINE_NOTE_FREE 14
/* Added to ZONE_TEXT, MESSAGE or ALLOC when a copy of the stack came just before: first its
   registers, then its bytes in pieces. */
#define HOOKLINE_NOTE_WITH_STACK 64
#define HOOKLINE_NOTE_STACK_REGISTERS 80
#define HOOKLINE_NOTE_STACK_BYTES 81
#define HOOKLINE_MOST_STACK_BYTES 65536
/* The name of the sites that send such copies. */
#define HOOKLINE_STACK_SITE "(call stack)"
#define HOOKLINE_NOTE_FIBER_SWITCH 100
#define HOOKLINE_NOTE_FIBER_DONE 101
/* From here on the program waits for the recorder. */
#define HOOKLINE_NOTE_ENABLE 200
#define HOOKLINE_NOTE_DISABLE 201
#define HOOKLINE_NOTE_SNAPSHOT 202

#endif
