#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "hookline/core/chunk.h"
#include "sqlite.h"

namespace hookline::db {

using DecodedChunk = std::shared_ptr<const core::ZoneColumns>;

// Reads and decodes chunks. It keeps the latest few, to which a join returns for each row.
class ChunkCache {
 public:
  explicit ChunkCache(const Connection& connection);

  // Null if there is no such zone.
  DecodedChunk ChunkHolding(int64_t zone_id);

  // The longest time from a chunk's first zone to its last.
  int64_t LongestSpanNs();

  [[nodiscard]] const Connection& connection() const { return connection_; }

 private:
  bool Read(int64_t zone_id);
  [[noreturn]] void FailDamaged() const;

  const Connection& connection_;
  Statement select_chunk_;
  Statement select_late_ends_;
  core::StoredChunk stored_;
  std::vector<std::shared_ptr<core::ZoneColumns>> recent_;  // The latest first.
  std::optional<int64_t> longest_span_ns_;
};

}  // namespace hookline::db
