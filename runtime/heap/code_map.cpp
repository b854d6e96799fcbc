#include "code_map.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "channel.h"
#include "kernel.h"

namespace hookline::heap {
namespace {

using hooks::Syscall;

template <typename T>
T* MapZeros() {
  return hooks::AddressOrNull<T>(
      Syscall(SYS_mmap, 0, sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1));
}

// Too large for a small stack.
struct MapsReader {
  std::array<char, 4096> chunk;
  alignas(uint64_t) std::array<char, abi::kMaxNoteTextBytes> line;
  uint32_t line_bytes;

  // Of a line such as `7f00-7f80 r-xp ...`; 0 if it is not executable.
  [[nodiscard]] uintptr_t CodeAddress() const {
    uintptr_t address = 0;
    uint32_t at = 0;
    for (; at < line_bytes && line[at] != '-'; ++at) {
      address = (address * 16) + (line[at] <= '9' ? line[at] - '0' : line[at] - 'a' + 10);
    }
    while (at < line_bytes && line[at] != ' ') ++at;
    return at + 3 < line_bytes && line[at + 3] == 'x' ? address : 0;
  }

  bool TellCode(long file, uintptr_t begin, uintptr_t end) {
    for (long count = 0; (count = Syscall(SYS_read, file, chunk.data(), chunk.size())) > 0;) {
      for (long i = 0; i < count; ++i) {
        if (chunk[i] != '\n') {
          if (line_bytes < line.size()) line[line_bytes++] = chunk[i];
          continue;
        }
        const uintptr_t address = CodeAddress();
        if (address >= end) return true;
        if (address >= begin && !Send(abi::HeapNote::kMapping, 0, 0,
                                      reinterpret_cast<uint64_t*>(line.data()), line_bytes)) {
          return false;
        }
        line_bytes = 0;
      }
    }
    return true;
  }
};

// The recorder could read this for itself, but by then the code or the process may have gone.
// True also if there is nothing to tell it, as without /proc.
bool TellMappings(const dl_find_object& module) {
  auto* reader = MapZeros<MapsReader>();
  if (reader == nullptr) return false;
  const long file = Syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  const bool is_told =
      file < 0 ? file != -EMFILE
               : reader->TellCode(file, reinterpret_cast<uintptr_t>(module.dlfo_map_start),
                                  reinterpret_cast<uintptr_t>(module.dlfo_map_end));
  if (file >= 0) Syscall(SYS_close, file);
  Syscall(SYS_munmap, reader, sizeof *reader);
  return is_told;
}

}  // namespace

CodeMap* CodeMap::Create() {
  auto* map = MapZeros<CodeMap>();
  if (map != nullptr) Syscall(SYS_madvise, map, sizeof *map, MADV_WIPEONFORK);
  return map;
}

CodeMap::Module* CodeMap::Find(const void* link_map, bool may_add) {
  const size_t start = reinterpret_cast<uintptr_t>(link_map) / 16;
  for (size_t i = 0; i < modules_.size(); ++i) {
    Module& module = modules_[(start + i) % modules_.size()];
    const void* present = module.link_map;
    if (present == nullptr && !may_add) break;
    if (present == nullptr && module.link_map.compare_exchange_strong(present, link_map)) {
      return &module;
    }
    if (present == link_map) return &module;
  }
  return nullptr;
}

[[gnu::noinline]] bool CodeMap::Tell(const CallStack& stack) {
  for (size_t i = 0; i < stack.depth; ++i) {
    dl_find_object found;
    if (_dl_find_object(reinterpret_cast<void*>(stack.return_addresses[i] - 1), &found) != 0) {
      continue;
    }
    Module* module = Find(found.dlfo_link_map, /*may_add=*/true);
    if (module != nullptr && !module->is_told && TellMappings(found)) module->is_told = true;
  }
  return Send(abi::HeapNote::kStack, stack.hash, 0, stack.return_addresses.data(),
              stack.depth * sizeof(uintptr_t));
}

uint64_t CodeMap::KeyOfStack(uintptr_t first) {
  CallStack stack;
  unwinder_.Walk(first, stack);
  // Marked only once it is told, so that no thread's note can use the key before then.
  std::atomic<uint64_t>& told = told_stacks_[stack.hash % told_stacks_.size()];
  if (told != stack.hash && Tell(stack)) told = stack.hash;
  return stack.hash;
}

void CodeMap::NoteFreedByLoader(const void* block) {
  Module* unloaded = Find(block, /*may_add=*/false);
  if (unloaded == nullptr) return;
  // Its place stays taken, so that searches go on past it, and serves the next module at this
  // address.
  unloaded->is_told = false;
  unwinder_.Forget();
  for (std::atomic<uint64_t>& told : told_stacks_) told.store(0, std::memory_order_relaxed);
}

}  // namespace hookline::heap
