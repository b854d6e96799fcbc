#include "kernel/scheduler_probe.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <cstring>

#include "hookline/support/error.h"

// Of scheduler_object.S.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char hookline_scheduler_begin[],
    hookline_scheduler_end[];
// NOLINTEND(readability-identifier-naming)

namespace hookline::recorder {
namespace {

void Require(bool succeeded) {
  if (!succeeded) throw Error(std::generic_category().message(errno));
}

int Keep(void* events, void* data, size_t size) {
  scheduler_event& event = static_cast<std::deque<scheduler_event>*>(events)->emplace_back();
  std::memcpy(&event, data, std::min(size, sizeof event));
  return 0;
}

}  // namespace

SchedulerProbe::SchedulerProbe() {
  libbpf_set_print(nullptr);
  object_.reset(bpf_object__open_mem(hookline_scheduler_begin,
                                     hookline_scheduler_end - hookline_scheduler_begin, nullptr),
                bpf_object__close);
  Require(object_ != nullptr && bpf_object__load(object_.get()) == 0);

  void* address = mmap(nullptr, sizeof *shared_, PROT_READ | PROT_WRITE, MAP_SHARED,
                       bpf_object__find_map_fd_by_name(object_.get(), ".bss"), 0);
  Require(address != MAP_FAILED);
  shared_.reset(static_cast<scheduler_shared*>(address),
                [](scheduler_shared* shared) { munmap(shared, sizeof *shared); });
  struct stat own{};
  Require(stat("/proc/self/ns/pid", &own) == 0);
  shared_->pid_namespace = own.st_ino;

  ring_.reset(ring_buffer__new(bpf_object__find_map_fd_by_name(object_.get(), "events"), Keep,
                               &events_, nullptr),
              ring_buffer__free);
  Require(ring_ != nullptr);
  for (bpf_program* program = nullptr;
       (program = bpf_object__next_program(object_.get(), program)) != nullptr;) {
    Require(links_.emplace_back(bpf_program__attach(program), bpf_link__destroy) != nullptr);
  }
}

void SchedulerProbe::Follow(pid_t pid) {
  const uint8_t yes = 1;
  bpf_map_update_elem(bpf_object__find_map_fd_by_name(object_.get(), "followed"), &pid, &yes,
                      BPF_ANY);
}

void SchedulerProbe::SetPaused(bool is_paused) {
  std::atomic_ref(shared_->is_paused) = is_paused ? 1 : 0;
}

std::deque<scheduler_event>& SchedulerProbe::Read() {
  ring_buffer__consume(ring_.get());
  return events_;
}

uint64_t SchedulerProbe::TakeDropped() { return std::atomic_ref(shared_->dropped).exchange(0); }

}  // namespace hookline::recorder
