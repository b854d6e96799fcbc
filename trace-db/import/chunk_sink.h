#pragma once

#include <deque>
#include <future>

#include "import/bulk_insert.h"
#include "import/chunk_encoder.h"
#include "import/worker.h"
#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Stores the zones that each batch begins as one chunk, compressing on another thread.
class ChunkSink {
 public:
  explicit ChunkSink(const Connection& connection);

  void Add(const ZoneBatch& batch);
  void Finish();

 private:
  void WriteAllBut(size_t count);

  const Connection& connection_;
  Statement insert_chunk_;
  Statement insert_data_;
  BulkInsert late_ends_;
  ChunkEncoder encoder_;
  Worker<EncodedChunk> worker_;
  std::deque<std::future<EncodedChunk>> pending_;
};

}  // namespace hookline::db
