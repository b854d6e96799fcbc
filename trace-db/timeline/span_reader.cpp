#include "timeline/span_reader.h"

#include "hookline/format/wire.h"
#include "hookline/support/error.h"

namespace hookline::db {

SpanReader::SpanReader(const Connection& connection)
    : chunks_(connection),
      select_node_(connection, "SELECT shift, over_chunks, children FROM track_node WHERE id = ?"),
      select_node_spans_(connection, "SELECT spans FROM track_node WHERE id = ?"),
      select_chunk_shift_(connection, "SELECT shift FROM zone_chunk_summary WHERE first_id = ?"),
      select_chunk_spans_(connection, "SELECT spans FROM zone_chunk_summary WHERE first_id = ?"),
      select_late_dur_(connection, "SELECT dur FROM zone_late_end WHERE zone_id = ?") {}

TrackNode SpanReader::Node(int64_t id) {
  if (!select_node_.Bind(id).Step()) FailDamaged();
  TrackNode node = {CheckedShift(select_node_.Int(0)), select_node_.Int(1) != 0};
  std::string_view bytes = select_node_.Bytes(2);
  if (!format::Deserialize(bytes, node.children)) FailDamaged();
  select_node_.Bind();
  return node;
}

const std::vector<core::Span>& SpanReader::SpansOfNode(int64_t id) {
  Decode(select_node_spans_, id);
  return spans_;
}

std::optional<int> SpanReader::ShiftOfChunk(int64_t first_id) {
  if (!select_chunk_shift_.Bind(first_id).Step()) return std::nullopt;
  const int shift = CheckedShift(select_chunk_shift_.Int(0));
  select_chunk_shift_.Bind();
  return shift;
}

const std::vector<core::Span>& SpanReader::SpansOfChunk(int64_t first_id) {
  Decode(select_chunk_spans_, first_id);
  for (core::Span& span : spans_) {
    if (span.peak_dur != core::Span::kOpen) continue;
    if (!select_late_dur_.Bind(span.id).Step()) FailDamaged();
    span.peak_dur = select_late_dur_.Int(0);
    if (span.peak_dur >> 62 != 0) FailDamaged();
    span.end_ts = span.ts + span.peak_dur;
  }
  select_late_dur_.Bind();
  return spans_;
}

DecodedChunk SpanReader::ZonesOfChunk(int64_t first_id) {
  DecodedChunk zones = chunks_.ChunkHolding(first_id);
  if (!zones || std::ranges::max(zones->depth) > format::kMaxDepth) FailDamaged();
  return zones;
}

void SpanReader::FailDamaged() const { chunks_.connection().FailDamaged("in its timeline"); }

int SpanReader::CheckedShift(int64_t shift) const {
  if (shift < 0 || shift > core::SpanMerger::kMostShift) FailDamaged();
  return static_cast<int>(shift);
}

void SpanReader::Decode(Statement& select, int64_t id) {
  if (!select.Bind(id).Step() || !core::DecodeSpans(select.Bytes(0), spans_)) FailDamaged();
  select.Bind();
}

}  // namespace hookline::db
