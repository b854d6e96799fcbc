#include "zone/zone_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace hookline::db {
namespace {

constexpr const char* kSelectCandidates = R"(
  SELECT first_id, function_set FROM main.zone_chunk {}
    AND first_id + zone_count > ?1 AND +first_id <= ?2 AND +thread_id BETWEEN ?3 AND ?4
    AND +last_ts >= ?5 AND first_ts <= ?6 AND max_dur >= ?7
  ORDER BY {})";

struct AccessPath {
  const char* seek;
  const char* order;
};

// In the order of `ZoneScan::Index`. One thread's chunks follow each other in time, so the first
// that ends after the range is the last that can hold any of it.
constexpr auto kAccessPaths = std::to_array<AccessPath>({
    {.seek = R"(NOT INDEXED WHERE first_id <= ?2 AND first_id >= coalesce(
          (SELECT max(first_id) FROM main.zone_chunk WHERE first_id <= ?1), 0))",
     .order = "first_id"},
    {.seek = R"(INDEXED BY zone_chunk_by_thread WHERE thread_id = ?3 AND last_ts BETWEEN ?5 AND
          coalesce((SELECT min(last_ts) FROM main.zone_chunk
                    WHERE thread_id = ?3 AND last_ts > ?6), ?6))",
     .order = "last_ts, first_ts, first_id"},
    {.seek = "INDEXED BY zone_chunk_by_time WHERE last_ts BETWEEN ?5 AND ?6 + ?8",
     .order = "first_id"},
});

bool IsBounded(const Range& range) { return range.min != Range().min && range.max != Range().max; }

}  // namespace

void ZoneScan::Start(ZoneFilter filter) {
  filter_ = std::move(filter);
  if (filter_.function_ids) std::ranges::sort(*filter_.function_ids);
  candidates_ = nullptr;
  if (filter_.id.min > filter_.id.max || (filter_.function_ids && filter_.function_ids->empty())) {
    chunk_ = nullptr;
  } else if (filter_.id.min == filter_.id.max) {
    Enter(cache_.ChunkHolding(filter_.id.min));
  } else {
    candidates_ = &SelectCandidates();
    Enter(NextCandidate());
  }
  SkipToMatch();
}

void ZoneScan::Advance() {
  ++row_;
  SkipToMatch();
}

bool ZoneScan::TakesWholeChunk() const {
  return row_ == 0 && end_row_ == chunk_->size() && !filter_.function_ids && filter_.dur.min <= 0 &&
         filter_.dur.max == Range().max;
}

void ZoneScan::SkipChunk() {
  row_ = end_row_;
  SkipToMatch();
}

Statement& ZoneScan::SelectCandidates() {
  Index index = kById;
  if (!IsBounded(filter_.id)) {
    if (IsBounded(filter_.ts)) index = kByTime;
    if (filter_.thread_id.min == filter_.thread_id.max) index = kByThread;
  }
  std::optional<Statement>& statement = statements_[index];
  if (!statement) {
    const auto& [seek, order] = kAccessPaths[index];
    statement.emplace(cache_.connection(), fmt::format(kSelectCandidates, seek, order));
  }
  statement->Bind(filter_.id.min, filter_.id.max, filter_.thread_id.min, filter_.thread_id.max,
                  filter_.ts.min, filter_.ts.max, filter_.dur.min);
  if (index == kByTime) statement->BindAt(8, cache_.LongestSpanNs());
  return *statement;
}

DecodedChunk ZoneScan::NextCandidate() {
  while (candidates_ != nullptr && candidates_->Step()) {
    if (!filter_.function_ids || core::SetHoldsAny(candidates_->Bytes(1), *filter_.function_ids)) {
      return cache_.ChunkHolding(candidates_->Int(0));
    }
  }
  return nullptr;
}

void ZoneScan::Enter(DecodedChunk chunk) {
  chunk_ = std::move(chunk);
  row_ = end_row_ = 0;
  if (done() || !filter_.thread_id.Contains(chunk_->thread_id.front())) return;
  const int64_t first_id = chunk_->id.front();
  row_ = std::max(filter_.id.min, first_id) - first_id;
  end_row_ = std::min(filter_.id.max, chunk_->id.back()) - first_id + 1;
  const int64_t* const ts = chunk_->ts.data();
  row_ = std::lower_bound(ts + row_, ts + end_row_, filter_.ts.min) - ts;
  end_row_ = std::upper_bound(ts + row_, ts + end_row_, filter_.ts.max) - ts;
}

void ZoneScan::SkipToMatch() {
  for (; !done(); Enter(NextCandidate())) {
    for (; row_ < end_row_; ++row_) {
      if (filter_.dur.Contains(chunk_->dur[row_]) &&
          (!filter_.function_ids ||
           std::ranges::binary_search(*filter_.function_ids, chunk_->function_id[row_]))) {
        return;
      }
    }
  }
}

}  // namespace hookline::db
