#include "import/chunk_sink.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <memory>
#include <utility>

#include "hookline/format/compression.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr int kCompressionLevel = 1;
constexpr size_t kMostPendingChunks = 8;
// Waking the worker costs more than compressing fewer zones does.
constexpr size_t kZonesWorthHandingOver = 1024;

// Times are small, noisy numbers: entropy coding does most of the good, and the search for repeats
// takes most of the time. A negative level skimps on both, so the former is switched back on.
std::string CompressNoise(std::string_view bytes) {
  constexpr int kSparseSearchLevel = -500;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kSparseSearchLevel);
  // zstd calls this parameter experimental. One that refuses it writes a larger, valid frame.
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_literalCompressionMode, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) Fail("cannot compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

EncodedChunk Compress(EncodedChunk chunk) {
  auto& [functions, exits, gaps, durs] = chunk.streams;
  for (Blob* shape : {&functions, &exits})
    shape->bytes = format::Compress(shape->bytes, kCompressionLevel);
  for (Blob* times : {&gaps, &durs}) times->bytes = CompressNoise(times->bytes);
  return chunk;
}

}  // namespace

ChunkSink::ChunkSink(const Connection& connection)
    : connection_(connection),
      insert_chunk_(connection, "INSERT INTO zone_chunk VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
      insert_data_(connection, "INSERT INTO zone_chunk_data VALUES (?, ?, ?, ?, ?, ?, ?, ?)"),
      late_ends_(connection, "zone_late_end") {}

void ChunkSink::Add(const ZoneBatch& batch) {
  for (size_t i = 0; i < batch.resumed.size(); ++i) {
    if (const PairedZone& zone = batch.resumed[i]; !zone.open()) {
      late_ends_.Add(batch.resumed_ids[i], zone.dur, zone.dur - zone.children_dur, zone.unfinished,
                     zone.function_id);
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
  late_ends_.Flush();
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
                      chunk.last_ts, chunk.max_dur, chunk.function_set, chunk.function_peaks);
    insert_data_.Run(chunk.first_id, chunk.unit_ns, chunk.outer_depth, chunk.ancestors, functions,
                     exits, gaps, durs);
  }
}

}  // namespace hookline::db
