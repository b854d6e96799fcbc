#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "hookline/core/spans.h"
#include "hookline/db/database.h"
#include "hookline/db/zone_filter.h"

namespace hookline::db {

class SpanReader;

struct TimelineView {
  int64_t track_id = 0;  // A row of `track`.
  Range ts;
  Range lanes;
  int shift = 0;  // See `core::SpanMerger`.
};

// Reads any stretch of a track in time proportional to its buckets, however many zones it has. It
// must not outlive its `Database`.
class Timeline {
 public:
  explicit Timeline(const Database& database);
  ~Timeline();

  // What touches the view, in order of start. Only a track of very many lanes comes coarser than
  // was asked.
  std::vector<core::Span> Spans(const TimelineView& view);

  // The id of the zone of these functions that comes next in order of time and id, in either
  // direction; 0 if there is none.
  int64_t FindZone(std::vector<uint32_t> function_ids, int64_t from_ts, int64_t from_id,
                   bool backwards);

 private:
  const Connection& connection_;
  std::unique_ptr<SpanReader> reader_;
};

}  // namespace hookline::db
