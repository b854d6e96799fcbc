#pragma once

// Records to and from bytes: numbers are varints, strings and lists follow their length, and a
// record is its fields in order.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "hookline/format/records.h"
#include "hookline/format/varint.h"

namespace hookline::format {

template <typename T>
concept WireNumber = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T>
void Serialize(const T& value, std::string& out) {
  if constexpr (WireNumber<T>) {
    std::array<char, kMaxVarintBytes> bytes{};
    out.append(bytes.data(), PutVarint(bytes.data(), static_cast<uint64_t>(value)));
  } else if constexpr (std::is_same_v<T, std::string>) {
    Serialize(value.size(), out);
    out += value;
  } else if constexpr (requires { value.size(); }) {
    Serialize(value.size(), out);
    for (const auto& item : value) Serialize(item, out);
  } else {
    std::apply([&](const auto&... field) { (Serialize(field, out), ...); }, T::Fields(value));
  }
}

// Consumes one value from the front of `in`. False if it is cut short or out of range.
template <typename T>
bool Deserialize(std::string_view& in, T& value) {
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
      value = in.substr(0, size);
      in.remove_prefix(size);
    } else {
      // In memory an item is many times its size here, so the bytes alone are too loose a bound.
      if (size > kMaxBlockBytes / sizeof(typename T::value_type)) return false;
      while (value.size() < size) {
        if (!Deserialize(in, value.emplace_back())) return false;
      }
    }
    return true;
  } else {
    return std::apply([&](auto&... field) { return (Deserialize(in, field) && ...); },
                      T::Fields(value));
  }
}

}  // namespace hookline::format
