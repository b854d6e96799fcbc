#include "buffer.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <tuple>

namespace hookline::python {

namespace py = pybind11;

// For a large block, `realloc` moves page tables and no bytes.
void Buffer::Reallocate(size_t bytes) {
  auto* moved = static_cast<char*>(std::realloc(bytes_.get(), bytes));
  if (moved == nullptr) throw std::bad_alloc();
  std::ignore = bytes_.release();
  bytes_.reset(moved);
  capacity_bytes_ = bytes;

  // Faults on small pages would cost more than decoding does. The advice covers the block's header
  // too, since a mapping in two parts can no longer be moved.
  constexpr size_t kLeastForHugePages = 4 << 20;
  if (bytes < kLeastForHugePages) return;
  const size_t header_bytes = reinterpret_cast<uintptr_t>(moved) % getpagesize();
  madvise(moved - header_bytes, header_bytes + malloc_usable_size(moved), MADV_HUGEPAGE);
}

py::array Buffer::ToArray(const py::dtype& type) && {
  Reallocate(std::max<size_t>(size_bytes_, 1));
  const py::capsule owner(bytes_.get(), [](void* bytes) { std::free(bytes); });
  const auto count = static_cast<py::ssize_t>(size_bytes_) / type.itemsize();
  return {type, {count}, {type.itemsize()}, bytes_.release(), owner};
}

}  // namespace hookline::python
