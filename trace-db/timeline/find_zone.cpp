#include <algorithm>
#include <optional>
#include <utility>

#include "hookline/core/chunk.h"
#include "hookline/db/timeline.h"
#include "timeline/span_reader.h"

namespace hookline::db {

int64_t Timeline::FindZone(std::vector<uint32_t> function_ids, int64_t from_ts, int64_t from_id,
                           bool backwards) {
  std::ranges::sort(function_ids);
  // Negated when going backwards, so that the wanted one is always the least.
  using Place = std::pair<int64_t, int64_t>;
  const int64_t sign = backwards ? -1 : 1;
  std::vector<Place> chunks;
  for (Statement row = connection_.Query(
           backwards ? "SELECT -last_ts, first_id, function_set FROM zone_chunk WHERE first_ts <= ?"
                     : "SELECT first_ts, first_id, function_set FROM zone_chunk WHERE last_ts >= ?",
           from_ts);
       row.Step();) {
    if (core::SetHoldsAny(row.Bytes(2), function_ids)) chunks.emplace_back(row.Int(0), row.Int(1));
  }
  std::ranges::sort(chunks);

  const Place from(sign * from_ts, sign * from_id);
  std::optional<Place> best;
  for (const auto& [nearest_ts, first_id] : chunks) {
    if (best && nearest_ts > best->first) break;
    const DecodedChunk zones = reader_->ZonesOfChunk(first_id);
    for (size_t i = 0; i < zones->size(); ++i) {
      const Place place(sign * zones->ts[i], sign * zones->id[i]);
      if (place > from && (!best || place < *best) &&
          std::ranges::binary_search(function_ids, zones->function_id[i])) {
        best = place;
      }
    }
  }
  return best ? sign * best->second : 0;
}

}  // namespace hookline::db
