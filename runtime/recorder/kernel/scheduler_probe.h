#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <memory>

#include "kernel/scheduler_event.h"

struct bpf_link;
struct bpf_object;
struct ring_buffer;

namespace hookline::recorder {

// scheduler.bpf.c, loaded and attached.
class SchedulerProbe {
 public:
  // Throws `Error`, whose text is the cause alone.
  SchedulerProbe();
  SchedulerProbe(const SchedulerProbe&) = delete;
  SchedulerProbe& operator=(const SchedulerProbe&) = delete;

  // The process, and those that it starts from now on.
  void Follow(pid_t pid);
  void SetPaused(bool is_paused);

  // Adds the new events to those that the caller has left. A thread's are in order.
  std::deque<scheduler_event>& Read();
  uint64_t TakeDropped();

 private:
  template <typename T>
  using Owned = std::shared_ptr<T>;

  Owned<bpf_object> object_;
  Owned<scheduler_shared> shared_;
  Owned<ring_buffer> ring_;
  std::deque<Owned<bpf_link>> links_;
  std::deque<scheduler_event> events_;
};

}  // namespace hookline::recorder
