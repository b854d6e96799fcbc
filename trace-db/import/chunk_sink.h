#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "import/zone_batch.h"
#include "sqlite.h"

namespace hookline::db {

// Stores the zones that each batch begins as one chunk; `core::DecodeChunk` is its inverse.
class ChunkSink {
 public:
  explicit ChunkSink(const Connection& connection);

  void Add(const ZoneBatch& batch);
  void Finish();

 private:
  void WriteChunk(const ZoneBatch& batch);
  Blob EncodeFunctionSet(const ZoneBatch& batch);
  template <typename ValueOf>
  Blob EncodeColumn(std::span<const PairedZone> zones, ValueOf value_of);

  const Connection& connection_;
  Statement insert_chunk_;
  Statement insert_data_;
  Statement insert_late_end_;
  std::vector<char> stream_;
  std::vector<uint8_t> in_set_;  // By slot; all zero between chunks.
};

}  // namespace hookline::db
