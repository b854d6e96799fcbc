#pragma once

#include <string_view>

namespace hookline::format {

inline constexpr std::string_view kFileMagic = "\x89HLT\r\n\x1a\n";

inline bool StartsLikeTrace(std::string_view first_bytes) {
  return first_bytes.starts_with(kFileMagic);
}

}  // namespace hookline::format
