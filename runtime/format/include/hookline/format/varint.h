#pragma once

#include <cstddef>
#include <cstdint>

namespace hookline::format {

inline constexpr size_t kMaxVarintBytes = 10;

// LEB128. `out` needs room for `kMaxVarintBytes`.
inline char* PutVarint(char* out, uint64_t value) {
  while (value >= 0x80) {
    *out++ = static_cast<char>(value | 0x80);
    value >>= 7;
  }
  *out++ = static_cast<char>(value);
  return out;
}

// Returns the position after the value, or null if it is cut short or too long.
inline const char* GetVarint(const char* in, const char* end, uint64_t& value) {
  value = 0;
  for (unsigned shift = 0; in != end && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(*in++);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return in;
  }
  return nullptr;
}

// A number near 0, of either sign, becomes a short varint.
inline uint64_t ToZigzag(int64_t number) {
  return (static_cast<uint64_t>(number) << 1) ^ (number >> 63);
}
inline int64_t FromZigzag(uint64_t code) { return static_cast<int64_t>((code >> 1) ^ -(code & 1)); }

}  // namespace hookline::format
