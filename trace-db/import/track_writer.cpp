#include "import/track_writer.h"

#include <algorithm>

#include "hookline/format/wire.h"

namespace hookline::db {
namespace {

constexpr size_t kNodeSpans = 4096;
constexpr int64_t kLeafWeight = 1 << 15;
constexpr int kFanOutBits = 2;
constexpr int64_t kEventWeight = kLeafWeight / kNodeSpans;
constexpr int64_t kChunkWeight = 256;  // Besides its zones.
constexpr int64_t kWeightOfASpan = 32;
constexpr size_t kLevels = 16;

Child ExtentOf(int64_t id, const std::vector<core::Span>& spans, int64_t last_ts) {
  return {id, spans.front().ts, last_ts, std::ranges::max(spans, {}, &core::Span::end_ts).end_ts};
}

}  // namespace

TrackWriter::TrackWriter(const Connection& connection, SpanReader& reader)
    : reader_(reader),
      insert_node_(connection, "INSERT INTO track_node VALUES (?, ?, ?, ?, ?)"),
      insert_track_(connection, R"(
        INSERT INTO track VALUES (NULL, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?))"),
      levels_(kLevels) {}

void TrackWriter::AddChunk(int64_t first_id, int64_t zone_count, int64_t last_ts) {
  has_chunks_ = true;
  count_ += zone_count;
  last_ts_ = last_ts;
  const auto gather = [&](const std::vector<core::Span>& spans, int shift) {
    if (spans.empty()) reader_.FailDamaged();
    Gather(1, ExtentOf(first_id, spans, last_ts), spans, shift, zone_count + kChunkWeight);
  };
  if (const std::optional<int> shift = reader_.ShiftOfChunk(first_id)) {
    return gather(reader_.SpansOfChunk(first_id), *shift);
  }
  const DecodedChunk zones = reader_.ZonesOfChunk(first_id);
  core::SpanMerger merger(levels_[1].merger.shift());
  for (size_t i = 0; i < zones->size(); ++i) {
    merger.AddZone(zones->depth[i], zones->ts[i], zones->dur[i], zones->id[i],
                   zones->function_id[i]);
  }
  gather(merger.spans(), merger.shift());
}

void TrackWriter::AddEvent(const core::Span& event, bool has_value) {
  has_values_ = has_value;
  ++count_;
  last_ts_ = event.ts;
  levels_[0].merger.Add(event);
  levels_[0].weight += kEventWeight;
  if (levels_[0].weight >= kLeafWeight) Close(0);
}

void TrackWriter::Gather(size_t level, Child child, const std::vector<core::Span>& spans, int shift,
                         int64_t weight) {
  Level& parent = levels_[level];
  parent.merger.Coarsen(shift);
  for (const core::Span& span : spans) parent.merger.Add(span);
  parent.merger.Fit(2 * kNodeSpans);
  parent.children.push_back(child);
  parent.weight += weight;
  if (parent.weight >> (kFanOutBits * level) >= kLeafWeight) Close(level);
}

void TrackWriter::Close(size_t level) {
  Level closed = std::exchange(levels_[level], {});
  const int64_t id = Store(closed, has_chunks_ && level == 1);
  const std::vector<core::Span>& spans = closed.merger.spans();
  Gather(level + 1, ExtentOf(id, spans, last_ts_), spans, closed.merger.shift(), closed.weight);
}

int64_t TrackWriter::Store(Level& level, bool over_chunks) {
  if (!level.children.empty()) {
    level.merger.Fit(std::min<int64_t>(kNodeSpans, level.weight / kWeightOfASpan));
  }
  Blob children;
  format::Serialize(level.children, children.bytes);
  insert_node_.Run(++last_node_id_, level.merger.shift(), over_chunks, children,
                   Blob{core::EncodeSpans(level.merger.spans(), has_values_)});
  return last_node_id_;
}

void TrackWriter::Finish(const TrackKey& key) {
  if (count_ == 0) return;
  const auto is_used = [](const Level& level) { return level.weight > 0; };
  auto root = std::ranges::find_if(levels_, is_used);
  for (; std::any_of(root + 1, levels_.end(), is_used);
       root = std::ranges::find_if(levels_, is_used)) {
    Close(root - levels_.begin());
  }
  const int64_t node_id = Store(*root, has_chunks_ && root == levels_.begin() + 1);
  const Child extent = ExtentOf(node_id, root->merger.spans(), last_ts_);
  insert_track_.Run(key.kind, key.process_id, key.thread_id, key.name, extent.first_ts,
                    extent.end_ts - extent.first_ts, count_, root->merger.lanes(), node_id);
  *root = {};
  has_chunks_ = has_values_ = false;
  count_ = 0;
}

}  // namespace hookline::db
