#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "hookline/abi/module.h"
#include "hookline/format/wire.h"

namespace hookline::recorder {

// The segment that carries a request and then its reply. Only the part in use takes memory.
struct Mailbox {
  static constexpr uint64_t kMagic = 0x786f626c69614d48 + abi::kVersion;
  uint64_t magic;
  std::atomic<uint32_t> answered;  // A futex.
  uint32_t size;
  std::array<char, size_t{1} << 28> bytes;

  void Put(const auto& message) {
    std::string text;
    format::Serialize(message, text);
    size = text.copy(bytes.data(), bytes.size());
  }

  // From a copy, which the other side cannot change meanwhile.
  bool Get(auto& message, size_t most_bytes) const {
    const std::string copy(bytes.data(), std::min<size_t>(size, most_bytes));
    std::string_view text = copy;
    return format::Deserialize(text, message);
  }
};

}  // namespace hookline::recorder
