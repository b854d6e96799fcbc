#include "zone/zone_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace hookline::db {
namespace {

// A plan has two letters for each constraint: its column, counted from this one, and SQLite's
// code for its comparison.
constexpr char kFirstColumnLetter = 'a';
constexpr int kEqual = SQLITE_INDEX_CONSTRAINT_EQ;
constexpr Range kNothing = {.min = 1, .max = 0};

bool SetsMin(int comparison) {
  return comparison == kEqual || comparison == SQLITE_INDEX_CONSTRAINT_GT ||
         comparison == SQLITE_INDEX_CONSTRAINT_GE;
}

bool SetsMax(int comparison) {
  return comparison == kEqual || comparison == SQLITE_INDEX_CONSTRAINT_LT ||
         comparison == SQLITE_INDEX_CONSTRAINT_LE;
}

const char* NameOperator(int comparison) {
  if (comparison == SQLITE_INDEX_CONSTRAINT_LIKE) return "LIKE";
  if (comparison == SQLITE_INDEX_CONSTRAINT_GLOB) return "GLOB";
  return comparison == kEqual ? "=" : nullptr;
}

// A guess at the share of the rows that is left after a constraint; 1 if it cannot prune.
double ShareLeft(ZoneColumn column, int comparison) {
  const bool equal = comparison == kEqual;
  const bool bound = SetsMin(comparison) || SetsMax(comparison);
  switch (column) {
    case ZoneColumn::kId:
    case ZoneColumn::kTs:
      if (equal) return column == ZoneColumn::kId ? 1e-12 : 1e-8;
      return bound ? 0.5 : 1;
    case ZoneColumn::kParentId:
      return equal ? 1e-7 : 1;
    case ZoneColumn::kThreadId:
    case ZoneColumn::kDur:
      return bound ? 0.25 : 1;
    case ZoneColumn::kFunctionId:
      return equal ? 0.05 : 1;
    case ZoneColumn::kName:
      return NameOperator(comparison) != nullptr ? 0.05 : 1;
    default:
      return 1;
  }
}

// A function's calls, or long calls, may be spread over every chunk.
bool SelectsNeighbours(ZoneColumn column) {
  return column != ZoneColumn::kFunctionId && column != ZoneColumn::kName &&
         column != ZoneColumn::kDur;
}

// `ORDER BY dur DESC`, perhaps then by id, with a `LIMIT`. Without one, SQLite's own sort is
// better.
bool WantsLongest(const sqlite3_index_info& query) {
  const std::span order(query.aOrderBy, query.nOrderBy);
  return (order.size() == 1 ||
          (order.size() == 2 && order[1].iColumn <= 0 && order[1].desc == 0)) &&
         order[0].iColumn == static_cast<int>(ZoneColumn::kDur) && order[0].desc != 0 &&
         std::ranges::any_of(std::span(query.aConstraint, query.nConstraint), [](const auto& each) {
           return each.op == SQLITE_INDEX_CONSTRAINT_LIMIT;
         });
}

void Narrow(Range& range, Range limits) {
  range = {.min = std::max(range.min, limits.min), .max = std::min(range.max, limits.max)};
}

void Narrow(Range& range, int comparison, sqlite3_value* operand) {
  const int type = sqlite3_value_type(operand);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  // A real is cut to an integer, and saturates. No column is negative, so that loses no match.
  const int64_t bound = sqlite3_value_int64(operand);
  if (SetsMin(comparison)) range.min = std::max(range.min, bound);
  if (SetsMax(comparison)) range.max = std::min(range.max, bound);
}

}  // namespace

void PlanZoneQuery(sqlite3_index_info& query, double zone_count) {
  std::string plan;
  double share = 1;
  double share_decoded = 1;
  unsigned with_min = 0;
  unsigned with_max = 0;
  for (int i = 0; i < query.nConstraint; ++i) {
    const auto& constraint = query.aConstraint[i];
    const int column = std::max(constraint.iColumn, 0);  // -1 is the rowid, which is `id`.
    const double left = ShareLeft(static_cast<ZoneColumn>(column), constraint.op);
    if (constraint.usable == 0 || left == 1 ||
        sqlite3_stricmp(sqlite3_vtab_collation(&query, i), "BINARY") != 0) {
      continue;
    }
    share *= left;
    if (SelectsNeighbours(static_cast<ZoneColumn>(column))) share_decoded *= left;
    if (SetsMin(constraint.op)) with_min |= 1U << column;
    if (SetsMax(constraint.op)) with_max |= 1U << column;
    plan += {static_cast<char>(kFirstColumnLetter + column), static_cast<char>(constraint.op)};
    query.aConstraintUsage[i].argvIndex = static_cast<int>(plan.size() / 2);
  }
  // Bounds on both sides usually select one frame.
  for (const ZoneColumn sorted : {ZoneColumn::kId, ZoneColumn::kTs}) {
    if (((with_min & with_max) >> static_cast<int>(sorted) & 1U) == 0) continue;
    share *= 1e-4;
    share_decoded *= 1e-4;
  }
  constexpr double kDecodingCost = 0.25;  // Against that of handing a row to SQLite.
  query.estimatedCost = 1 + (zone_count * (share + (kDecodingCost * share_decoded)));
  query.estimatedRows = 1 + std::llround(zone_count * share);
  query.idxStr = sqlite3_mprintf("%s", plan.c_str());
  query.needToFreeIdxStr = 1;
  const bool by_id =
      query.nOrderBy == 1 && query.aOrderBy->iColumn <= 0 && query.aOrderBy->desc == 0;
  query.idxNum = WantsLongest(query) ? kLongestFirst : 0;
  query.orderByConsumed = by_id || query.idxNum == kLongestFirst ? 1 : 0;
}

ZoneFilter ZoneFilterBuilder::Build(std::string_view plan, std::span<sqlite3_value*> operands) {
  ZoneFilter filter;
  for (sqlite3_value* const operand : operands) {
    const auto column = static_cast<ZoneColumn>(plan[0] - kFirstColumnLetter);
    const int comparison = static_cast<unsigned char>(plan[1]);
    plan.remove_prefix(2);
    const int type = sqlite3_value_type(operand);
    if (type == SQLITE_NULL) return {.id = kNothing};
    if (column == ZoneColumn::kId) Narrow(filter.id, comparison, operand);
    if (column == ZoneColumn::kThreadId) Narrow(filter.thread_id, comparison, operand);
    if (column == ZoneColumn::kTs) Narrow(filter.ts, comparison, operand);
    if (column == ZoneColumn::kDur) Narrow(filter.dur, comparison, operand);
    if (column == ZoneColumn::kName && type == SQLITE_TEXT) {
      NarrowToName(filter, comparison, operand);
    }
    if (column == ZoneColumn::kFunctionId && type == SQLITE_INTEGER) {
      filter.function_ids = {static_cast<uint32_t>(sqlite3_value_int64(operand))};
    }
    if (column == ZoneColumn::kParentId && type == SQLITE_INTEGER) {
      NarrowToChildren(filter, sqlite3_value_int64(operand));
    }
  }
  return filter;
}

void ZoneFilterBuilder::NarrowToName(ZoneFilter& filter, int comparison, sqlite3_value* pattern) {
  const std::string sql =
      fmt::format("SELECT id FROM main.function WHERE name {} ?", NameOperator(comparison));
  Statement& select =
      select_functions_.try_emplace(comparison, cache_.connection(), sql).first->second;
  sqlite3_bind_value(select.Bind().handle(), 1, pattern);
  std::vector<uint32_t>& ids = filter.function_ids.emplace();
  while (select.Step()) ids.push_back(select.Int(0));
}

void ZoneFilterBuilder::NarrowToChildren(ZoneFilter& filter, int64_t parent_id) {
  const DecodedChunk chunk = cache_.ChunkHolding(parent_id);
  if (!chunk) {
    filter.id = kNothing;
    return;
  }
  const size_t parent = parent_id - chunk->id.front();
  size_t last = parent;
  while (last + 1 < chunk->size() && chunk->depth[last + 1] > chunk->depth[parent]) ++last;
  Narrow(filter.id, {.min = parent_id + 1});
  if (last + 1 < chunk->size()) Narrow(filter.id, {.max = chunk->id[last]});
  Narrow(filter.thread_id, {.min = chunk->thread_id[parent], .max = chunk->thread_id[parent]});
  Narrow(filter.ts, {.min = chunk->ts[parent], .max = chunk->ts[parent] + chunk->dur[parent]});
}

}  // namespace hookline::db
