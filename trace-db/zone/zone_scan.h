#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "hookline/db/zone_filter.h"
#include "sqlite.h"
#include "zone/chunk_cache.h"

namespace hookline::db {

// Visits the zones that pass a filter, in order of id, decoding only chunks that may hold one.
class ZoneScan {
 public:
  explicit ZoneScan(ChunkCache& cache) : cache_(cache) {}

  // Moves to the first such zone.
  void Start(ZoneFilter filter);
  void Advance();
  // Whether all of this chunk is known to pass, and is still to come.
  [[nodiscard]] bool TakesWholeChunk() const;
  void SkipChunk();

  [[nodiscard]] bool done() const { return chunk_ == nullptr; }
  [[nodiscard]] const core::ZoneColumns& chunk() const { return *chunk_; }
  [[nodiscard]] size_t row() const { return row_; }

 private:
  enum Index : uint8_t { kById, kByThread, kByTime, kIndexCount };

  Statement& SelectCandidates();
  DecodedChunk NextCandidate();
  void Enter(DecodedChunk chunk);
  void SkipToMatch();

  ChunkCache& cache_;
  ZoneFilter filter_;
  std::array<std::optional<Statement>, kIndexCount> statements_;
  Statement* candidates_ = nullptr;
  DecodedChunk chunk_;
  size_t row_ = 0;
  size_t end_row_ = 0;
};

}  // namespace hookline::db
