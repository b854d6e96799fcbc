#include "import/chunk_sink.h"

#include <utility>

#include "hookline/format/compression.h"

namespace hookline::db {
namespace {

constexpr int kCompressionLevel = 1;
constexpr size_t kMostPendingChunks = 8;
// Waking the worker costs more than compressing fewer zones does.
constexpr size_t kZonesWorthHandingOver = 1024;

EncodedChunk Compress(EncodedChunk chunk) {
  for (Blob& stream : chunk.streams)
    stream.bytes = format::Compress(stream.bytes, kCompressionLevel);
  return chunk;
}

}  // namespace

ChunkSink::ChunkSink(const Connection& connection)
    : connection_(connection),
      insert_chunk_(connection, "INSERT INTO zone_chunk VALUES (?, ?, ?, ?, ?, ?, ?)"),
      insert_data_(connection, "INSERT INTO zone_chunk_data VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
      insert_late_end_(connection, "INSERT INTO zone_late_end VALUES (?, ?, ?, ?)") {}

void ChunkSink::Add(const ZoneBatch& batch) {
  for (size_t i = 0; i < batch.resumed.size(); ++i) {
    if (const PairedZone& zone = batch.resumed[i]; !zone.open()) {
      insert_late_end_.Run(batch.resumed_ids[i], zone.dur, zone.dur - zone.children_dur,
                           zone.unfinished);
    }
  }
  if (batch.begun.empty()) return;
  auto compress = [chunk = encoder_.Encode(batch)]() mutable { return Compress(std::move(chunk)); };
  pending_.push_back(batch.begun.size() >= kZonesWorthHandingOver
                         ? worker_.Submit(std::move(compress))
                         : std::async(std::launch::deferred, std::move(compress)));
  WriteAllBut(kMostPendingChunks);
}

void ChunkSink::Finish() {
  WriteAllBut(0);
  connection_.Execute(R"(
    UPDATE zone_chunk SET max_dur = max(max_dur, coalesce(
      (SELECT max(dur) FROM zone_late_end
       WHERE zone_id >= first_id AND zone_id < first_id + zone_count), 0)))");
}

void ChunkSink::WriteAllBut(size_t count) {
  for (; pending_.size() > count; pending_.pop_front()) {
    const EncodedChunk chunk = pending_.front().get();
    const auto& [functions, exits, gaps, durs] = chunk.streams;
    insert_chunk_.Run(chunk.first_id, chunk.zone_count, chunk.thread_id, chunk.first_ts,
                      chunk.last_ts, chunk.max_dur, chunk.function_set);
    insert_data_.Run(chunk.first_id, chunk.unit_ns, chunk.outer_depth, chunk.ancestors, functions,
                     exits, gaps, durs);
  }
}

}  // namespace hookline::db
