// Tells the recorder when a thread reaches a probed instruction, and where its stack pointer is.

#include "../kernel/task_ids.bpf.h"
#include "probe_event.h"

enum { MOST_TURNS = 1 << 23 };  // The kernel's limit.

struct probe_shared shared;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 16384);
  __type(key, __u32);
  __type(value, struct computed_jump);
} computed_jumps SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 8 << 20);
} events SEC(".maps");

static __always_inline __u64 value_of(const __u64* registers, __u64 place) {
  return place <= PROBE_SP ? registers[place] : 0;
}

static __always_inline __u64 target_of(const __u64* registers, const struct computed_jump* jump) {
  __u64 target = value_of(registers, jump->base) +
                 (value_of(registers, jump->index) * jump->scale) + jump->displacement;
  // This may sleep, since a table of jumps need not be in memory yet.
  if (jump->reads_memory) bpf_copy_from_user(&target, sizeof target, (void*)target);
  return target;
}

// What is farther lies in another file.
static __always_inline __s32 within_32_bits(__s64 distance) {
  return distance == (__s32)distance ? distance : 0x7fffffff;
}

struct hold {
  __s64 since_ns;
  void* stack;
};

// BPF cannot sleep at will, but this way of reading memory gives up the core to whoever wants it.
static long wait_a_little(__u64 turn __attribute__((unused)), struct hold* hold) {
  char byte = 0;
  if (bpf_copy_from_user_task(&byte, 1, hold->stack, bpf_get_current_task_btf(), 0) != 0) return 1;
  // A recorder that is stopped holds nobody a second time.
  if ((__s64)bpf_ktime_get_ns() - hold->since_ns > PROBE_LONGEST_HOLD_NS)
    shared.released_ns = ~0ULL >> 1;
  return shared.released_ns >= hold->since_ns ? 1 : 0;
}

SEC("uprobe.s")
int on_hit(__u64* registers) {
  struct task_struct* task = bpf_get_current_task_btf();
  struct probe_event event = {.ts_ns = bpf_ktime_get_ns(),
                              .cookie = bpf_get_attach_cookie(registers),
                              .detail = registers[PROBE_FLAGS],
                              .sp = registers[PROBE_SP],
                              .pid = process_id_in(shared.pid_namespace, task),
                              .tid = thread_id_in(shared.pid_namespace, task)};
  const __u64 ip = registers[PROBE_IP];
  if (event.cookie & PROBE_IS_JUMP) {
    const __u32 site = event.cookie;
    const struct computed_jump* jump = bpf_map_lookup_elem(&computed_jumps, &site);
    __u64 copy[PROBE_SP + 1];  // The kernel allows no variable index into the original.
    bpf_probe_read_kernel(copy, sizeof copy, registers);
    if (jump != 0) event.detail = within_32_bits(target_of(copy, jump) - ip);
    const struct computed_jump back = {.base = PROBE_SP, .index = -1, .reads_memory = 1};
    event.return_distance = within_32_bits(target_of(copy, &back) - ip);
  }
  event.dropped = shared.dropped;
  if (bpf_ringbuf_output(&events, &event, sizeof event, BPF_RB_NO_WAKEUP) == 0) {
    __sync_fetch_and_add(&shared.sent, 1);
  } else {
    __sync_fetch_and_add(&shared.dropped, 1);
  }
  if (event.cookie & PROBE_HOLDS) {
    struct hold hold = {event.ts_ns, (void*)registers[PROBE_SP]};
    bpf_loop(MOST_TURNS, wait_a_little, &hold, 0);
  }
  return 0;
}
