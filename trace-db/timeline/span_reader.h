#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "hookline/core/spans.h"
#include "sqlite.h"
#include "zone/chunk_cache.h"

namespace hookline::db {

// A node's entry for a node or chunk below it.
struct Child {
  int64_t id = 0;
  int64_t first_ts = 0;
  int64_t last_ts = 0;  // The last start.
  int64_t end_ts = 0;
  static auto Fields(auto& r) { return std::tie(r.id, r.first_ts, r.last_ts, r.end_ts); }
};

struct TrackNode {
  int shift = 0;
  bool over_chunks = false;
  std::vector<Child> children;
};

// Reads the stored parts of a timeline. What it returns lasts until the next call.
class SpanReader {
 public:
  explicit SpanReader(const Connection& connection);

  TrackNode Node(int64_t id);
  const std::vector<core::Span>& SpansOfNode(int64_t id);

  // Nothing if the chunk has no summary.
  std::optional<int> ShiftOfChunk(int64_t first_id);
  const std::vector<core::Span>& SpansOfChunk(int64_t first_id);
  DecodedChunk ZonesOfChunk(int64_t first_id);

  [[noreturn]] void FailDamaged() const;

 private:
  int CheckedShift(int64_t shift) const;
  void Decode(Statement& select, int64_t id);

  ChunkCache chunks_;
  Statement select_node_;
  Statement select_node_spans_;
  Statement select_chunk_shift_;
  Statement select_chunk_spans_;
  Statement select_late_dur_;
  std::vector<core::Span> spans_;
};

}  // namespace hookline::db
