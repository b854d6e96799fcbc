#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

namespace hookline::core {

// The table goes by a hash's low bits, and `std::hash` would leave an integer as it is.
struct MixBits {
  size_t operator()(uint64_t key) const { return key * 0x9e3779b97f4a7c15 >> 32; }
};

// For an id, or two in one number. Adding an entry moves the others.
template <typename Value>
using IdMap = tsl::robin_map<uint64_t, Value, MixBits>;

}  // namespace hookline::core
