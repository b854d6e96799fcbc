#include "buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace hookline::python {
namespace {

namespace py = pybind11;

constexpr size_t kHugePageBytes = 2 << 20;

size_t InHugePages(size_t bytes) { return (bytes + kHugePageBytes - 1) & ~(kHugePageBytes - 1); }

// Faults on small pages would cost more than decoding does. Huge ones need an aligned address.
char* MapHugePages(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t skipped_bytes = InHugePages(address) - address;
  char* aligned = static_cast<char*>(mapped) + skipped_bytes;
  if (skipped_bytes != 0) munmap(mapped, skipped_bytes);
  munmap(aligned + bytes, kHugePageBytes - skipped_bytes);
  madvise(aligned, bytes, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

Buffer::Block::~Block() {
  if (is_mapped) {
    munmap(bytes, capacity_bytes);
  } else {
    std::free(bytes);
  }
}

void Buffer::Block::Grow(size_t used_bytes, size_t least_bytes) {
  if (least_bytes < kHugePageBytes / 2) {
    auto* moved = static_cast<char*>(std::realloc(bytes, least_bytes));
    if (moved == nullptr) throw std::bad_alloc();
    bytes = moved;
    capacity_bytes = least_bytes;
    return;
  }
  const size_t new_capacity = InHugePages(least_bytes);
  char* mapped = MapHugePages(new_capacity);
  if (!is_mapped) {
    std::copy_n(bytes, used_bytes, mapped);
    std::free(bytes);
  } else if (mremap(bytes, capacity_bytes, new_capacity, MREMAP_MAYMOVE | MREMAP_FIXED, mapped) ==
             MAP_FAILED) {
    throw std::bad_alloc();  // `mapped` may be gone already, and so is left alone.
  }
  bytes = mapped;
  capacity_bytes = new_capacity;
  is_mapped = true;
}

py::array Buffer::ToArray(const py::dtype& type) && {
  const py::capsule owner(block_.get(), [](void* block) { delete static_cast<Block*>(block); });
  const auto count = static_cast<py::ssize_t>(size_bytes_) / type.itemsize();
  return {type, {count}, {type.itemsize()}, block_.release()->bytes, owner};
}

}  // namespace hookline::python
