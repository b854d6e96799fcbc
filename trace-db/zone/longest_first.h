#pragma once

#include <vector>

#include "hookline/db/zone_filter.h"
#include "zone/chunk_cache.h"

namespace hookline::db {

// Visits the zones that pass a filter from the longest down, equal ones in order of id. It works a
// page at a time, and decodes only the chunks that could hold something long enough for that page.
class LongestFirst {
 public:
  explicit LongestFirst(ChunkCache& cache) : cache_(cache) {}

  void Start(ZoneFilter filter);
  void Advance();

  [[nodiscard]] bool done() const { return row_ == page_.size(); }
  [[nodiscard]] const core::ZoneColumns& page() const { return page_; }
  [[nodiscard]] size_t row() const { return row_; }

 private:
  struct Candidate {
    int64_t most_dur;
    Range ids;
  };

  void FindCandidates();
  void FillPage();

  ChunkCache& cache_;
  ZoneFilter filter_;
  std::vector<Candidate> candidates_;  // The most promising first.
  size_t page_rows_ = 0;
  core::ZoneColumns page_;
  size_t row_ = 0;
};

}  // namespace hookline::db
