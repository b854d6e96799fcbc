#pragma once

// From the constraints of a query on `zone` to a `ZoneFilter`. The filter may let too much
// through, since SQLite tests each row again.

#include <cstdint>
#include <map>
#include <span>
#include <string_view>

#include "hookline/db/zone_filter.h"
#include "sqlite.h"
#include "zone/chunk_cache.h"

namespace hookline::db {

// In the order of zone.sql.
enum class ZoneColumn : uint8_t {
  kId,
  kThreadId,
  kFunctionId,
  kName,
  kTs,
  kDur,
  kSelfDur,
  kDepth,
  kParentId,
  kUnfinished,
};

// The `idxNum` of a query that wants only the longest zones.
inline constexpr int kLongestFirst = 1;

// Chooses the constraints that prune, states their cost, and lists them in `query.idxStr`.
void PlanZoneQuery(sqlite3_index_info& query, double zone_count);

class ZoneFilterBuilder {
 public:
  explicit ZoneFilterBuilder(ChunkCache& cache) : cache_(cache) {}

  // `plan` is the list that `PlanZoneQuery` made, and `operands` has a value for each entry.
  ZoneFilter Build(std::string_view plan, std::span<sqlite3_value*> operands);

 private:
  void NarrowToName(ZoneFilter& filter, int comparison, sqlite3_value* pattern);
  void NarrowToChildren(ZoneFilter& filter, int64_t parent_id);

  ChunkCache& cache_;
  std::map<int, Statement> select_functions_;  // By comparison.
};

}  // namespace hookline::db
