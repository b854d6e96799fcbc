#pragma once

// What the BPF programs have in common.

#include <linux/bpf.h>
#include <linux/types.h>
// These need the two above.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

// Only what is used of the kernel's types. libbpf finds the true offsets as it loads this.
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct ns_common {
  unsigned int inum;
};
struct pid_namespace {
  struct ns_common ns;
};
struct upid {
  int nr;
  struct pid_namespace* ns;
};
struct pid {
  unsigned int level;
  struct upid numbers[1];
};
typedef struct {
  int counter;
} atomic_t;
struct signal_struct {
  atomic_t live;
};
struct sched_entity {
  __u64 sum_exec_runtime;
};
struct task_struct {
  struct sched_entity se;
  unsigned int __state;
  int pid;
  int tgid;
  char comm[16];
  struct task_struct* group_leader;
  struct pid* thread_pid;
  struct signal_struct* signal;
};
#ifdef HOOKLINE_aarch64
struct pt_regs {
  __u64 regs[31], sp, pc, orig_x0;
  __s32 syscallno;
};
#else
struct pt_regs {
  unsigned long bp, bx, dx, si, di, orig_ax, ip, sp;
};
#endif
#pragma clang attribute pop

enum { MOST_PID_LEVELS = 32 };

// The kernel lets only programs under a GPL-compatible licence read its structures.
char licence_text[] SEC("license") = "Dual BSD/GPL";

// Pointers in a task are read with BPF_CORE_READ: for each one that is followed directly, the
// verifier searches all the kernel's types by name, which takes milliseconds.

// Global, so that it is verified once and not at each call. Such a function takes only numbers.
__attribute__((noinline)) __s32 id_at_address(__u64 pid_namespace, __u64 task) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  struct pid* ids = BPF_CORE_READ((struct task_struct*)task, thread_pid);
  const unsigned int innermost = BPF_CORE_READ(ids, level);
  for (unsigned int level = 0; level <= innermost && level < MOST_PID_LEVELS; ++level) {
    const struct upid* id =
        (void*)ids + bpf_core_field_offset(ids->numbers) + ((__u64)level * bpf_core_type_size(*id));
    if (BPF_CORE_READ(id, ns, ns.inum) == pid_namespace) return BPF_CORE_READ(id, nr);
  }
  return 0;
}

// Both give 0 for one outside that namespace.
static __s32 thread_id_in(__u64 pid_namespace, struct task_struct* task) {
  __u64 address = 0;  // Through a copy, the verifier forgets that it was a pointer.
  bpf_probe_read_kernel(&address, sizeof address, &task);
  return id_at_address(pid_namespace, address);
}

static __s32 process_id_in(__u64 pid_namespace, struct task_struct* task) {
  return id_at_address(pid_namespace, (__u64)BPF_CORE_READ(task, group_leader));
}
