#include "kernel/scheduler_probe.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <atomic>

// Of scheduler_object.S.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char hookline_scheduler_begin[],
    hookline_scheduler_end[];
// NOLINTEND(readability-identifier-naming)

namespace hookline::recorder {

SchedulerProbe::SchedulerProbe()
    : program_({hookline_scheduler_begin, hookline_scheduler_end}, events_) {
  for (bpf_program* program = nullptr;
       (program = bpf_object__next_program(program_.object(), program)) != nullptr;) {
    RequireOfBpf(links_.emplace_back(bpf_program__attach(program), bpf_link__destroy) != nullptr);
  }
}

void SchedulerProbe::Follow(pid_t pid) {
  const uint8_t yes = 1;
  bpf_map_update_elem(program_.MapDescriptor("followed"), &pid, &yes, BPF_ANY);
}

void SchedulerProbe::SetPaused(bool is_paused) {
  std::atomic_ref(program_.shared<scheduler_shared>().is_paused) = is_paused ? 1 : 0;
}

std::deque<scheduler_event>& SchedulerProbe::Read() {
  program_.Read();
  return events_;
}

uint64_t SchedulerProbe::TakeDropped() {
  return std::atomic_ref(program_.shared<scheduler_shared>().dropped).exchange(0);
}

}  // namespace hookline::recorder
