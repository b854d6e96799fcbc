#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "hookline/db/value.h"
#include "import/zone_batch.h"

namespace hookline::db {

// A row of `zone_chunk` and its row of `zone_chunk_data`.
struct EncodedChunk {
  int64_t first_id = 0;
  size_t zone_count = 0;
  format::TrackId thread_id = 0;
  int64_t first_ts = 0;
  int64_t last_ts = 0;
  int64_t max_dur = 0;
  Blob function_set;
  Blob function_peaks;
  int64_t unit_ns = 0;
  size_t outer_depth = 0;
  Blob ancestors;
  std::array<Blob, 4> streams;  // Functions, exits, gaps and durs, yet to be compressed.
};

// The inverse of `core::DecodeChunk`.
class ChunkEncoder {
 public:
  ChunkEncoder();

  // Encodes the zones that the batch begins, of which there must be some.
  EncodedChunk Encode(const ZoneBatch& batch);

 private:
  // False if some time is not a whole number of units.
  template <uint64_t UnitNs>
  bool EncodeStreams(const ZoneBatch& batch, EncodedChunk& chunk);
  void EncodeFunctions(const ZoneBatch& batch, EncodedChunk& chunk);

  std::vector<char> scratch_;
  std::vector<int64_t> peak_durs_;  // By slot; all `kAbsent` between chunks.
};

}  // namespace hookline::db
