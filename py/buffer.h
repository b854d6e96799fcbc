#pragma once

#include <pybind11/numpy.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace hookline::python {

// Memory that grows without being copied or zeroed, and ends as a NumPy array's.
class Buffer {
 public:
  // Returns where the new items go.
  template <typename Item>
  Item* Extend(size_t count) {
    const size_t old_bytes = size_bytes_;
    Reserve(old_bytes + (count * sizeof(Item)));
    size_bytes_ += count * sizeof(Item);
    return reinterpret_cast<Item*>(bytes_.get() + old_bytes);
  }

  // Needs the GIL.
  pybind11::array ToArray(const pybind11::dtype& type) &&;

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  void Reserve(size_t least_bytes) {
    if (least_bytes > capacity_bytes_) Reallocate(2 * least_bytes);
  }
  void Reallocate(size_t bytes);

  std::unique_ptr<char, Free> bytes_;
  size_t size_bytes_ = 0;
  size_t capacity_bytes_ = 0;
};

}  // namespace hookline::python
