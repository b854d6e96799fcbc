#include "hookline/db/timeline.h"

#include "hookline/support/error.h"
#include "timeline/span_reader.h"

namespace hookline::db {
namespace {

// A summary of more lanes has so few buckets that a view would always need the zones themselves.
constexpr int64_t kMostExactLanes = 32;
// There, whatever is narrower than so many buckets is not looked into.
constexpr int64_t kBucketsWorthRefining = 32;
constexpr int kMostLevels = 24;

// Goes down a track's tree as far as the view's resolution needs.
class Descent {
 public:
  Descent(SpanReader& reader, const TimelineView& view, int64_t lanes)
      : reader_(reader), view_(view), is_exact_(lanes <= kMostExactLanes), merger_(view.shift) {}

  void VisitNode(int64_t id, bool is_narrow, int level) {
    const TrackNode node = reader_.Node(id);
    if (node.shift <= view_.shift || is_narrow || node.children.empty()) {
      Add(reader_.SpansOfNode(id));
    } else {
      for (const Child& child : node.children) {
        if (!Touches(child.first_ts, child.end_ts)) continue;
        // Ids rise from left to right, so a damaged tree cannot lead anywhere twice.
        int64_t& last_id = node.over_chunks ? last_chunk_id_ : last_node_id_;
        if (child.id <= last_id || level == kMostLevels) reader_.FailDamaged();
        node.over_chunks ? VisitChunk(child) : VisitNode(child.id, IsNarrow(child), level + 1);
      }
    }
    last_node_id_ = id;
  }

  [[nodiscard]] const std::vector<core::Span>& spans() const { return merger_.spans(); }

 private:
  void VisitChunk(const Child& chunk) {
    last_chunk_id_ = chunk.id;
    if (const std::optional<int> shift = reader_.ShiftOfChunk(chunk.id);
        shift && (*shift <= view_.shift || IsNarrow(chunk))) {
      return Add(reader_.SpansOfChunk(chunk.id));
    }
    const DecodedChunk decoded = reader_.ZonesOfChunk(chunk.id);
    const core::ZoneColumns& zones = *decoded;
    for (size_t i = 0; i < zones.size() && zones.ts[i] <= view_.ts.max; ++i) {
      if (zones.ts[i] + zones.dur[i] < view_.ts.min || !view_.lanes.Contains(zones.depth[i]))
        continue;
      merger_.AddZone(zones.depth[i], zones.ts[i], zones.dur[i], zones.id[i], zones.function_id[i]);
    }
  }

  void Add(const std::vector<core::Span>& spans) {
    for (const core::Span& span : spans) {
      if (Touches(span.ts, span.end_ts) && view_.lanes.Contains(span.lane)) merger_.Add(span);
    }
  }

  [[nodiscard]] bool Touches(int64_t ts, int64_t end_ts) const {
    return ts <= view_.ts.max && end_ts >= view_.ts.min;
  }
  [[nodiscard]] bool IsNarrow(const Child& child) const {
    return !is_exact_ && (child.last_ts - child.first_ts) >> view_.shift < kBucketsWorthRefining;
  }

  SpanReader& reader_;
  TimelineView view_;
  bool is_exact_;
  core::SpanMerger merger_;
  int64_t last_node_id_ = 0;
  int64_t last_chunk_id_ = 0;
};

}  // namespace

Timeline::Timeline(const Database& database)
    : connection_(database.connection()), reader_(std::make_unique<SpanReader>(connection_)) {}

Timeline::~Timeline() = default;

std::vector<core::Span> Timeline::Spans(const TimelineView& view) {
  if (view.shift < 0 || view.shift > core::SpanMerger::kMostShift) {
    Fail("a timeline has no buckets of 2^{} ns", view.shift);
  }
  Statement track =
      connection_.Query("SELECT node_id, lanes FROM track WHERE id = ?", view.track_id);
  if (!track.Step()) Fail("{} has no track {}", connection_.shown_path(), view.track_id);
  Descent descent(*reader_, view, track.Int(1));
  descent.VisitNode(track.Int(0), /*is_narrow=*/false, /*level=*/0);
  return descent.spans();
}

}  // namespace hookline::db
