#pragma once

// What probe.bpf.c shares with the recorder.

#include <linux/types.h>

// In a site's cookie: it may leave its function by a jump. If that is computed, `computed_jumps`
// has an entry under the cookie's low half.
#define PROBE_IS_JUMP (1ULL << 63)

// Also in a cookie: the thread waits there for `released_ns` to pass its event's time.
#define PROBE_HOLDS (1ULL << 62)
#define PROBE_LONGEST_HOLD_NS 2000000000LL

// NOLINTBEGIN(readability-identifier-naming)

// Places in x86-64's `pt_regs`.
enum { PROBE_IP = 16, PROBE_FLAGS = 18, PROBE_SP = 19 };

// A jump to `base + index * scale + displacement`, or to the address that is stored there.
struct computed_jump {
  __s64 displacement;
  __s8 base;  // Places in `pt_regs`; below 0 for none.
  __s8 index;
  __u8 scale;
  __u8 reads_memory;
};

struct probe_event {
  __s64 ts_ns;
  __u64 cookie;
  __s32 detail;           // How far a computed jump goes; for any other site, the flags register.
  __s32 return_distance;  // From a jump to the return address.
  __u32 sp;               // The low half.
  __s32 pid;
  __s32 tid;
  __u32 dropped;  // By all threads, until now.
};

struct probe_shared {
  __u64 pid_namespace;  // Its inode.
  __s64 released_ns;
  __u32 sent;
  __u32 dropped;
};

// NOLINTEND(readability-identifier-naming)
