#pragma once

#include <optional>
#include <string_view>

#include "hookline/format/records.h"

namespace hookline::db {

// As `capture.frame_mode` holds it.
inline std::optional<std::string_view> StoredNameOf(format::FrameMode mode) {
  if (mode == format::FrameMode::kCall) return "call";
  if (mode == format::FrameMode::kBetweenCalls) return "between";
  return std::nullopt;
}

}  // namespace hookline::db
