#pragma once

// The bytes around the records: the file header and each block's header.

#include <xxhash.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "hookline/format/magic.h"
#include "hookline/format/records.h"

namespace hookline::format {

static_assert(std::endian::native == std::endian::little, "headers are copied as they are");

// The high byte and the line ends expose a transfer in text mode.
inline constexpr std::string_view kBlockMarker = "\xb7HLB";

struct FileHeader {
  std::array<char, 8> magic;
  uint32_t version;
};
static_assert(sizeof(FileHeader) == 12);

enum class Encoding : uint8_t { kPlain, kZstd };

struct BlockHeader {
  std::array<char, 4> marker;
  BlockType type;
  Encoding encoding;
  uint16_t reserved;
  uint32_t sequence;
  uint32_t payload_bytes;
  uint32_t payload_checksum;
  // The header's own checksum lets a reader trust the size before it reads that many bytes.
  uint32_t header_checksum;
};
static_assert(sizeof(BlockHeader) == 24);

template <typename Header>
std::string_view BytesOf(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

inline uint32_t Checksum(std::string_view bytes) {
  return static_cast<uint32_t>(XXH3_64bits(bytes.data(), bytes.size()));
}

inline uint32_t HeaderChecksum(const BlockHeader& header) {
  return Checksum(BytesOf(header).substr(0, offsetof(BlockHeader, header_checksum)));
}

}  // namespace hookline::format
