// Tells the recorder when a thread of its processes wakes, gets a core or leaves one.

#include "scheduler_event.h"
#include "task_ids.bpf.h"

enum { TASK_UNINTERRUPTIBLE = 2 };

struct scheduler_shared shared;

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 16384);
  __type(key, __s32);
  __type(value, __u8);
} followed SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 2 << 20);
} events SEC(".maps");

// The thread that has lately had most of a core. The very last one is often a brief visitor.
struct tenancy {
  __s64 switched_ns;
  __s64 worth_ns;  // Its time there, less the time since.
  struct scheduler_party tenant;
};

struct {
  __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, struct tenancy);
} tenancies SEC(".maps");

static __s32 thread_id(struct task_struct* task) {
  return thread_id_in(shared.pid_namespace, task);
}

static __s32 process_id(struct task_struct* task) {
  return process_id_in(shared.pid_namespace, task);
}

static int is_followed(struct task_struct* task) {
  if (task->pid == 0) return 0;
  const __s32 pid = process_id(task);
  return bpf_map_lookup_elem(&followed, &pid) != 0;
}

static struct blocked_call call_of(struct task_struct* task) {
  const struct pt_regs* r = (void*)bpf_task_pt_regs(task);  // NOLINT(performance-no-int-to-ptr)
#ifdef HOOKLINE_aarch64
  return (struct blocked_call){
      r->syscallno, {r->orig_x0, r->regs[1], r->regs[2]}, r->pc, r->sp, r->regs[29], r->regs[30]};
#else
  return (struct blocked_call){r->orig_ax, {r->di, r->si, r->dx}, r->ip, r->sp, r->bp, r->bx};
#endif
}

static void describe(struct task_struct* task, struct scheduler_party* party) {
  party->tid = thread_id(task);
  bpf_probe_read_kernel(party->name, sizeof party->name, task->comm);
  if (task->pid == 0) party->name[0] = 0;
}

static __always_inline void send(enum scheduler_event_kind kind, __s64 ts_ns,
                                 struct task_struct* task, const struct scheduler_party* other) {
  struct scheduler_event event = {.ts_ns = ts_ns,
                                  .running_ns = task->se.sum_exec_runtime,
                                  .kind = kind,
                                  .cpu = bpf_get_smp_processor_id(),
                                  .tid = thread_id(task),
                                  .other = *other};
  __u64 size = __builtin_offsetof(struct scheduler_event, call);
  if (kind >= SCHEDULER_SLEEP) {
    event.call = call_of(task);
    size = sizeof event;
  }
  if (bpf_ringbuf_output(&events, &event, size, BPF_RB_NO_WAKEUP) != 0) {
    __sync_fetch_and_add(&shared.dropped, 1);
  }
}

struct switch_arguments {
  __u64 is_preemption;
  struct task_struct* previous;
  struct task_struct* next;
};

SEC("tp_btf/sched_switch")
int on_switch(const struct switch_arguments* at) {
  const __u32 only = 0;
  struct tenancy* core = bpf_map_lookup_elem(&tenancies, &only);
  if (shared.is_paused || core == 0) return 0;
  const __s64 now_ns = bpf_ktime_get_ns();
  const __s64 ran_ns = now_ns - core->switched_ns;
  core->switched_ns = now_ns;
  core->worth_ns -= ran_ns;
  if (ran_ns >= core->worth_ns || at->previous->pid == 0) {
    core->worth_ns = at->previous->pid != 0 ? ran_ns : 0;
    describe(at->previous, &core->tenant);
  }
  if (is_followed(at->next)) send(SCHEDULER_RUN, now_ns, at->next, &core->tenant);
  if (!is_followed(at->previous)) return 0;

  core->worth_ns = 0;  // It is no rival of its own.
  struct scheduler_party taker = {};
  const unsigned int state = at->is_preemption ? 0 : at->previous->__state;
  if (state == 0) describe(at->next, &taker);
  send(state == 0                       ? SCHEDULER_PREEMPT
       : (state & TASK_UNINTERRUPTIBLE) ? SCHEDULER_SLEEP_UNINTERRUPTIBLY
                                        : SCHEDULER_SLEEP,
       now_ns, at->previous, &taker);
  return 0;
}

SEC("tp_btf/sched_waking")
int on_waking(struct task_struct* const* woken) {
  if (shared.is_paused || !is_followed(*woken)) return 0;
  // An interrupt wakes from whichever thread it found running; a thread does so by a system call.
  struct task_struct* current = bpf_get_current_task_btf();
  const struct scheduler_party waker = {.tid =
                                            call_of(current).number >= 0 ? thread_id(current) : 0};
  send(SCHEDULER_WAKE, bpf_ktime_get_ns(), *woken, &waker);
  return 0;
}

SEC("tp_btf/sched_process_fork")
int on_fork(struct task_struct* const* parent_and_child) {
  struct task_struct* child = parent_and_child[1];
  if (child->pid != child->tgid || !is_followed(parent_and_child[0])) return 0;
  const __s32 pid = thread_id(child);
  const __u8 yes = 1;
  if (bpf_map_update_elem(&followed, &pid, &yes, BPF_ANY) != 0) {
    __sync_fetch_and_add(&shared.dropped, 1);
  }
  return 0;
}

SEC("tp_btf/sched_process_exit")
int on_exit(struct task_struct* const* ending) {
  struct task_struct* task = *ending;
  if (BPF_CORE_READ(task, signal, live.counter) != 0) return 0;
  const __s32 pid = process_id(task);
  bpf_map_delete_elem(&followed, &pid);
  return 0;
}
