#pragma once

// Records to and from bytes: numbers are varints, strings and lists follow their length, and a
// record is its fields in order.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "hookline/format/records.h"
#include "hookline/format/varint.h"
#include "hookline/support/error.h"

namespace hookline::format {

template <typename T>
concept WireNumber = std::is_integral_v<T> || std::is_enum_v<T>;

// What is beyond these is cut from a string, and makes a list unreadable.
struct WireLimits {
  size_t text_bytes = SIZE_MAX;
  size_t list_bytes = SIZE_MAX;  // In memory.
};

template <typename T>
void Serialize(const T& value, std::string& out, WireLimits limits = {}) {
  if constexpr (WireNumber<T>) {
    std::array<char, kMaxVarintBytes> bytes{};
    out.append(bytes.data(), PutVarint(bytes.data(), static_cast<uint64_t>(value)));
  } else if constexpr (std::is_same_v<T, std::string>) {
    Serialize(std::min(value.size(), limits.text_bytes), out);
    out.append(value, 0, limits.text_bytes);
  } else if constexpr (requires { value.size(); }) {
    Serialize(value.size(), out);
    for (const auto& item : value) Serialize(item, out, limits);
  } else {
    std::apply([&](const auto&... field) { (Serialize(field, out, limits), ...); },
               T::Fields(value));
  }
}

// Consumes one value from the front of `in`. False if it is cut short or out of range. Throws
// `Error` for a list beyond `limits`.
template <typename T>
bool Deserialize(std::string_view& in, T& value, WireLimits limits = {}) {
  if constexpr (WireNumber<T>) {
    uint64_t wide = 0;
    const char* next = GetVarint(in.data(), in.data() + in.size(), wide);
    if (next == nullptr || (std::is_signed_v<T> && wide >> 63 != 0)) return false;
    in.remove_prefix(next - in.data());
    value = static_cast<T>(wide);
    return static_cast<uint64_t>(value) == wide;
  } else if constexpr (requires { value.size(); }) {
    size_t size = 0;
    if (!Deserialize(in, size) || size > in.size()) return false;
    if constexpr (std::is_same_v<T, std::string>) {
      value = in.substr(0, std::min(size, limits.text_bytes));
      in.remove_prefix(size);
    } else {
      if (const size_t most = limits.list_bytes / sizeof(typename T::value_type); size > most) {
        Fail("it lists {} items, and the limit is {}", size, most);
      }
      while (value.size() < size) {
        if (!Deserialize(in, value.emplace_back(), limits)) return false;
      }
    }
    return true;
  } else {
    return std::apply([&](auto&... field) { return (Deserialize(in, field, limits) && ...); },
                      T::Fields(value));
  }
}

}  // namespace hookline::format
