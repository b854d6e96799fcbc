#pragma once

#include <pybind11/numpy.h>

#include <cstddef>
#include <memory>

namespace hookline::python {

// Memory that grows without being zeroed or, once large, copied. It ends as a NumPy array's.
class Buffer {
 public:
  // Returns where the new items go.
  template <typename Item>
  Item* Extend(size_t count) {
    const size_t old_bytes = size_bytes_;
    const size_t new_bytes = old_bytes + (count * sizeof(Item));
    if (new_bytes > block_->capacity_bytes) block_->Grow(old_bytes, 2 * new_bytes);
    size_bytes_ = new_bytes;
    return reinterpret_cast<Item*>(block_->bytes + old_bytes);
  }

  // Needs the GIL.
  pybind11::array ToArray(const pybind11::dtype& type) &&;

 private:
  // From `malloc` while it is small, and then a mapping of its own.
  struct Block {
    Block() = default;
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    void Grow(size_t used_bytes, size_t least_bytes);

    char* bytes = nullptr;
    size_t capacity_bytes = 0;
    bool is_mapped = false;
  };

  std::unique_ptr<Block> block_ = std::make_unique<Block>();
  size_t size_bytes_ = 0;
};

}  // namespace hookline::python
