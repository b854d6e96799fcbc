#pragma once

#include <string>
#include <string_view>

namespace hookline::format {

// As `Compress`, for streams of few distinct bytes. zstd's own search settles for the latest match
// of at most 7 bytes, which in such a stream is nearly always there and ends soon. Taking only long
// matches leaves half as many to encode, which is both quicker and smaller.
std::string CompressByLongMatches(std::string_view bytes);

}  // namespace hookline::format
