#include "kernel/bpf_program.h"

#include <bpf/libbpf.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "hookline/support/error.h"

namespace hookline::recorder {

void RequireOfBpf(bool succeeded) {
  if (!succeeded) throw Error(std::generic_category().message(errno));
}

BpfProgram::BpfProgram(std::string_view object, void* events, int (*keep)(void*, void*, size_t),
                       const std::function<void(bpf_object*)>& prepare) {
  libbpf_set_print(nullptr);
  object_.reset(bpf_object__open_mem(object.data(), object.size(), nullptr), bpf_object__close);
  RequireOfBpf(object_ != nullptr);
  if (prepare) prepare(object_.get());
  RequireOfBpf(bpf_object__load(object_.get()) == 0);

  void* address =
      mmap(nullptr, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, MapDescriptor(".bss"), 0);
  RequireOfBpf(address != MAP_FAILED);
  shared_.reset(address, [](void* page) { munmap(page, getpagesize()); });
  struct stat own{};
  RequireOfBpf(stat("/proc/self/ns/pid", &own) == 0);
  shared<uint64_t>() = own.st_ino;

  ring_.reset(ring_buffer__new(MapDescriptor("events"), keep, events, nullptr), ring_buffer__free);
  RequireOfBpf(ring_ != nullptr);
}

int BpfProgram::Read() { return std::max(0, ring_buffer__consume(ring_.get())); }

int BpfProgram::MapDescriptor(const char* name) const {
  return bpf_object__find_map_fd_by_name(object_.get(), name);
}

}  // namespace hookline::recorder
