#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hookline::format {

// One zstd frame that states its size.
std::string Compress(std::string_view bytes, int level);

// Appends what a decoder skips, if need be, so that `frame` has at least this many bytes.
void PadFrame(std::string& frame, size_t least_bytes);

// The size that `frame` states, if it does.
std::optional<uint64_t> DecompressedSize(std::string_view frame);

// Replaces `out`. False if `frame` is malformed or would grow beyond `most_bytes`.
[[nodiscard]] bool Decompress(std::string_view frame, size_t most_bytes, std::string& out);

}  // namespace hookline::format
