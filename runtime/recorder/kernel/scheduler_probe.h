#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <memory>

#include "kernel/bpf_program.h"
#include "kernel/scheduler_event.h"

struct bpf_link;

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
  std::deque<scheduler_event> events_;
  BpfProgram program_;
  std::deque<std::shared_ptr<bpf_link>> links_;
};

}  // namespace hookline::recorder
