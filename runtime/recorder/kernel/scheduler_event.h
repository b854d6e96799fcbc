#pragma once

// Shared with scheduler.bpf.c. Ids are those of the recorder's pid namespace, or 0 outside it.

#include <linux/types.h>

// NOLINTBEGIN(readability-identifier-naming,performance-enum-size,modernize-avoid-c-arrays)
enum scheduler_event_kind {
  SCHEDULER_WAKE,
  SCHEDULER_RUN,
  SCHEDULER_PREEMPT,
  SCHEDULER_SLEEP,
  SCHEDULER_SLEEP_UNINTERRUPTIBLY,
};

// What a thread was doing when it blocked.
struct blocked_call {
  __s64 number;  // Of the system call; negative outside one.
  __u64 arguments[3];
  __u64 pc, sp, fp, other;
};

struct scheduler_party {
  __s32 tid;
  char name[16];  // Empty for nobody.
};

struct scheduler_event {
  __s64 ts_ns;
  __s64 running_ns;  // In all its life.
  __u16 kind;
  __u16 cpu;
  __s32 tid;
  struct scheduler_party other;  // The waker; or who had the core before, or has it next.
  struct blocked_call call;      // Sent only with a sleep.
};

struct scheduler_shared {
  __u64 pid_namespace;  // Its inode.
  __u64 dropped;
  __u64 is_paused;
};
// NOLINTEND(readability-identifier-naming,performance-enum-size,modernize-avoid-c-arrays)
