#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hookline::format {

// One zstd frame that states its size.
std::string Compress(std::string_view bytes, int level);

// Replaces `out`. False if `frame` is malformed or would grow beyond `most_bytes`.
[[nodiscard]] bool Decompress(std::string_view frame, size_t most_bytes, std::string& out);

}  // namespace hookline::format
