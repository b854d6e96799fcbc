#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "hookline/core/chunk.h"
#include "sqlite.h"

namespace hookline::db {

using DecodedChunk = std::shared_ptr<const core::ZoneColumns>;

// Reads and decodes chunks. It keeps the latest few, to which a join returns for each row, and
// more when a query comes back for those it let go, as one over many threads' frames does.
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
  std::shared_ptr<core::ZoneColumns> MakeRoom();
  [[noreturn]] void FailDamaged() const;

  const Connection& connection_;
  Statement select_chunk_;
  Statement select_late_ends_;
  core::StoredChunk stored_;
  std::vector<std::shared_ptr<core::ZoneColumns>> recent_;  // The latest first.
  size_t capacity_ = 4;
  std::deque<int64_t> evicted_ids_;
  std::optional<int64_t> longest_span_ns_;
};

}  // namespace hookline::db
