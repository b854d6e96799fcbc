#pragma once

// How the export marks what Chrome's format has no word for, so that the import knows it again.

#include <string_view>

namespace hookline::db::chrome {

inline constexpr std::string_view kExcerptName = "hookline.excerpt";
inline constexpr std::string_view kFrameCategory = "hookline.frame";
inline constexpr std::string_view kLossCategory = "hookline.loss";
inline constexpr std::string_view kUnfinishedArg = "hookline.unfinished";

}  // namespace hookline::db::chrome
