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
  Dl_info first{};
  Dl_info own{};
  void* symbol = nullptr;
  dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &first, &symbol, RTLD_DL_SYMENT);
  dladdr(&next, &own);
  // A program that only takes the function's address may have a stub by that name.
  const bool is_defined =
      symbol != nullptr && static_cast<ElfW(Sym)*>(symbol)->st_shndx != SHN_UNDEF;
  return is_defined && first.dli_fbase != own.dli_fbase ? abi::HeapReach::kOwnMalloc
                                                        : abi::HeapReach::kWhole;
}

}  // namespace hookline::heap
