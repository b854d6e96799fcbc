// Locks and memory, as the program reported them through hookline.h.
#include <algorithm>
#include <map>
#include <queue>

#include "analysis/functions.h"
#include "analysis/scoped_frames.h"
#include "analysis/views.h"
#include "hookline/support/error.h"
#include "zone/window_reader.h"

namespace hookline::db {
namespace {

// Visits the rows in scope of a query whose first two columns are a thread and a time.
void ForEachInScope(const Database& database, const Scope& scope, std::string_view sql,
                    std::string_view macros, const std::function<void(const Statement&)>& visit) {
  const std::vector<core::Window> windows = WindowsOf(database, scope);
  bool has_rows = false;
  for (Statement row(database.connection(), sql); row.Step(); has_rows = true) {
    if (InScope(windows, row.Int(0), row.Int(1))) visit(row);
  }
  if (!has_rows) {
    Fail("{} has no such events; a program reports them with {} from <hookline.h>",
         database.connection().shown_path(), macros);
  }
}

constexpr std::string_view kMemoryMacros = "HOOKLINE_ALLOC and HOOKLINE_FREE";

int64_t SizeIn(const Statement& row, int column) {
  constexpr int64_t kMostBytes = int64_t{1} << 48;
  return std::clamp<int64_t>(row.Int(column), 0, kMostBytes);
}

Table ByAllocator(const Database& database, const ViewRequest& request, bool unfreed_only) {
  struct Totals {
    int64_t bytes = 0;
    int64_t count = 0;
  };
  const auto is_wanted = FunctionTest(database, request);
  WindowReader reader(database.connection());
  std::map<std::pair<std::string, uint32_t>, Totals> sites;
  ForEachInScope(database, request.scope,
                 "SELECT thread_id, ts, pool, size, free_ts FROM allocation ORDER BY thread_id, ts",
                 kMemoryMacros, [&](const Statement& row) {
                   if (unfreed_only && row.OptionalInt(4)) return;
                   const uint32_t function_id = reader.InnermostAt(row.Int(0), row.Int(1));
                   if (!is_wanted(function_id)) return;
                   Totals& totals = sites[{row.Text(2), function_id}];
                   totals.bytes += SizeIn(row, 3);
                   ++totals.count;
                 });
  FunctionNames names(database.connection());
  std::vector<Row> rows;
  rows.reserve(sites.size());
  for (const auto& [site, totals] : sites) {
    rows.push_back({totals.bytes, totals.count, site.first,
                    site.second != 0 ? names(site.second) : kOutsideZones});
  }
  return TableOfLargest({"bytes", "allocations", "pool", "name"}, std::move(rows), request.top);
}

}  // namespace

Table LocksView(const Database& database, const ViewRequest& request) {
  struct Lock {
    int64_t asked = 0;
    int64_t contended = 0;
    int64_t wait_dur = 0;
    int64_t max_wait_dur = 0;
    int64_t hold_dur = 0;
    int64_t max_hold_dur = 0;
    std::map<std::string, int64_t> waits_by_holder;
  };
  std::map<std::string, Lock> locks;
  ForEachInScope(database, request.scope, R"(
      SELECT thread_id, ts, lock.name, wait_dur, hold_dur, holder_thread_id, thread.name
      FROM lock LEFT JOIN thread ON thread.id = holder_thread_id)",
                 "hookline::Lockable or HOOKLINE_MUTEX_LOCK", [&](const Statement& row) {
                   Lock& lock = locks[row.Text(2)];
                   ++lock.asked;
                   lock.wait_dur += row.Int(3);
                   lock.max_wait_dur = std::max(lock.max_wait_dur, row.Int(3));
                   lock.hold_dur += row.Int(4);
                   lock.max_hold_dur = std::max(lock.max_hold_dur, row.Int(4));
                   if (!row.OptionalInt(5)) return;
                   ++lock.contended;
                   lock.waits_by_holder[row.Text(6)] += row.Int(3);
                 });
  std::vector<Row> rows;
  for (const auto& [name, lock] : locks) {
    const auto holder = std::ranges::max_element(lock.waits_by_holder, {},
                                                 [](const auto& entry) { return entry.second; });
    rows.push_back({lock.wait_dur, lock.max_wait_dur, lock.hold_dur, lock.max_hold_dur, lock.asked,
                    lock.contended, lock.contended != 0 ? holder->first : "", name});
  }
  return TableOfLargest({"wait_dur", "max_wait_dur", "hold_dur", "max_hold_dur", "asked",
                         "contended", "main_holder", "name"},
                        std::move(rows), request.top);
}

Table MemoryView(const Database& database, const ViewRequest& request) {
  struct Pool {
    int64_t count = 0;
    int64_t bytes = 0;
    int64_t live_bytes = 0;
    int64_t peak_bytes = 0;
    int64_t peak_ts = 0;
    int64_t unfreed = 0;
    int64_t unfreed_bytes = 0;
    // The time and the size of each release to come, the soonest first.
    std::priority_queue<std::pair<int64_t, int64_t>, std::vector<std::pair<int64_t, int64_t>>,
                        std::greater<>>
        frees;
  };
  std::map<std::string, Pool> pools;
  ForEachInScope(database, request.scope,
                 "SELECT thread_id, ts, pool, size, free_ts FROM allocation ORDER BY rowid",
                 kMemoryMacros, [&](const Statement& row) {
                   Pool& pool = pools[row.Text(2)];
                   for (; !pool.frees.empty() && pool.frees.top().first <= row.Int(1);
                        pool.frees.pop()) {
                     pool.live_bytes -= pool.frees.top().second;
                   }
                   const int64_t size = SizeIn(row, 3);
                   ++pool.count;
                   pool.bytes += size;
                   pool.live_bytes += size;
                   if (pool.live_bytes > pool.peak_bytes || pool.count == 1) {
                     pool.peak_bytes = pool.live_bytes;
                     pool.peak_ts = row.Int(1);
                   }
                   if (row.OptionalInt(4)) return pool.frees.emplace(row.Int(4), size);
                   ++pool.unfreed;
                   pool.unfreed_bytes += size;
                 });
  const int64_t start_ts = database.connection().QueryInt("SELECT ts FROM capture").value_or(0);
  std::vector<Row> rows;
  rows.reserve(pools.size());
  for (const auto& [name, pool] : pools) {
    rows.push_back({pool.peak_bytes, pool.peak_ts - start_ts, pool.count, pool.bytes, pool.unfreed,
                    pool.unfreed_bytes, name});
  }
  return TableOfLargest(
      {"peak_bytes", "peak_after_dur", "allocations", "bytes", "unfreed", "unfreed_bytes", "pool"},
      std::move(rows), request.top);
}

Table AllocationsView(const Database& database, const ViewRequest& request) {
  return ByAllocator(database, request, /*unfreed_only=*/false);
}

Table LeaksView(const Database& database, const ViewRequest& request) {
  return ByAllocator(database, request, /*unfreed_only=*/true);
}

}  // namespace hookline::db
