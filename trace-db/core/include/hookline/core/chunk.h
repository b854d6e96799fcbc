#pragma once

// Turns a stored chunk back into zones. docs/database.md specifies the encoding.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/core/zone_columns.h"

namespace hookline::core {

inline constexpr int64_t kMaxChunkZones = 1 << 16;

// The end of a zone that was still open when its chunk was written.
struct LateEnd {
  int64_t zone_id = 0;
  int64_t dur = 0;
  int64_t self_dur = 0;
  bool unfinished = false;
};

// Consecutive zones of one thread, in order of entry.
struct StoredChunk {
  int64_t first_id = 0;
  int64_t zone_count = 0;
  uint32_t thread_id = 0;
  int64_t first_ts = 0;
  int64_t unit_ns = 1;
  uint32_t outer_depth = 0;  // How many zones are open as the chunk begins.

  // Streams of varints, already decompressed. All but the first hold a value per zone.
  std::string ancestors;
  std::string functions;
  std::string exits;
  std::string gaps;
  std::string durs;

  std::vector<LateEnd> late_ends;
};

// Replaces `zones`, reusing their storage. False if the chunk is malformed.
[[nodiscard]] bool DecodeChunk(const StoredChunk& chunk, ZoneColumns& zones);

// Whether a chunk's `function_set` holds any of the sorted `function_ids`.
bool SetHoldsAny(std::string_view function_set, const std::vector<uint32_t>& function_ids);

// The greatest of those functions' `function_peaks`; nothing if the chunk holds none of them.
std::optional<int64_t> PeakOf(std::string_view function_set, std::string_view function_peaks,
                              const std::vector<uint32_t>& function_ids);

}  // namespace hookline::core
