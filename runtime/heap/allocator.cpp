#include "allocator.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace hookline::heap {
namespace {

alignas(std::max_align_t) std::array<char, 16 << 10> early_blocks;
size_t early_bytes = 0;

void* AllocateEarly(size_t bytes) {
  constexpr size_t kUnit = alignof(std::max_align_t);
  if (bytes >= early_blocks.size() - early_bytes) return nullptr;
  void* block = &early_blocks[early_bytes];
  early_bytes += (bytes + kUnit) & -kUnit;
  return block;
}

template <typename Function>
void FindNext(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// Null for the stub that a program may have if it takes a function's address.
const void* ModuleDefining(const void* function) {
  Dl_info module{};
  void* symbol = nullptr;
  if (dladdr1(function, &module, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr) return nullptr;
  return static_cast<ElfW(Sym)*>(symbol)->st_shndx != SHN_UNDEF ? module.dli_fbase : nullptr;
}

}  // namespace

constinit Allocator next = {
    .malloc = AllocateEarly,
    .calloc = [](size_t count, size_t bytes) { return AllocateEarly(count * bytes); },
    .realloc = [](void*, size_t bytes) { return AllocateEarly(bytes); },
    .free = [](void*) {}};

void FindAllocator() {
  Allocator found{};
  FindNext(found.malloc, "malloc");
  FindNext(found.calloc, "calloc");
  FindNext(found.realloc, "realloc");
  FindNext(found.free, "free");
  FindNext(found.memalign, "memalign");
  FindNext(found.aligned_alloc, "aligned_alloc");
  FindNext(found.posix_memalign, "posix_memalign");
  FindNext(found.valloc, "valloc");
  FindNext(found.pvalloc, "pvalloc");
  next = found;
}

bool IsEarlyBlock(const void* block) {
  return reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(early_blocks.data()) <
         early_blocks.size();
}

void* MoveEarlyBlock(const void* block, size_t bytes) {
  const size_t most = early_blocks.data() + early_bytes - static_cast<const char*>(block);
  void* moved = next.malloc(bytes);
  return moved != nullptr ? std::memcpy(moved, block, std::min(bytes, most)) : nullptr;
}

abi::HeapReach FindReach() {
  const void* const module = ModuleDefining(dlsym(RTLD_DEFAULT, "malloc"));
  Dl_info own{};
  dladdr(&next, &own);
  if (module != nullptr && module != own.dli_fbase) return abi::HeapReach::kOwnMalloc;
  // An allocator's own `operator new` takes a short cut past `malloc`.
  const void* const with_new = ModuleDefining(dlsym(RTLD_DEFAULT, "_Znwm"));
  while (dlerror() != nullptr) {  // The program must not find a failure of ours.
  }
  return with_new != nullptr && with_new == ModuleDefining(reinterpret_cast<void*>(next.malloc))
             ? abi::HeapReach::kOwnNew
             : abi::HeapReach::kWhole;
}

}  // namespace hookline::heap
