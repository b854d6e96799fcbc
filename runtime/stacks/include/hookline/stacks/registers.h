#pragma once

#include <cstdint>
#include <optional>

namespace hookline::stacks {

// Those by which compilers find a function's caller.
struct Registers {
  uint64_t pc = 0;
  uint64_t sp = 0;
  std::optional<uint64_t> fp;
  std::optional<uint64_t> other;  // rbx, which the loader's trampolines use; or the link register.
};

}  // namespace hookline::stacks
