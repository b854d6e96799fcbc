#include "analysis/heap.h"

#include "analysis/heap_chunks.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

HeapSumsByStack StoredHeap(const Connection& connection) {
  HeapSumsByStack sums;
  for (Statement row(connection, R"(
         SELECT stack_id, allocations, bytes, peak_blocks, peak_bytes, live_blocks, live_bytes,
                leaked_blocks, leaked_bytes FROM heap_site)");
       row.Step();) {
    const auto pair = [&row](int at) { return format::HeapAmount{row.Int(at), row.Int(at + 1)}; };
    sums[row.Int(0)].Add({pair(1), pair(3), pair(5), pair(7)});
  }
  return sums;
}

}  // namespace

HeapMeasure HeapMeasureNamed(std::string_view name) {
  if (name == "heap") return &HeapSums::allocated;
  if (name == "heap-peak") return &HeapSums::peak;
  if (name == "heap-live") return &HeapSums::live;
  return name == "heap-leaks" ? &HeapSums::leaked : nullptr;
}

void RequireHeap(const Connection& connection) {
  if (connection.QueryInt("SELECT 1 FROM heap_chunk LIMIT 1")) return;
  Fail("{} has no heap; record it with `hookline record --heap -- COMMAND`",
       connection.shown_path());
}

HeapSumsByStack HeapOf(const Database& database, const Scope& scope) {
  const Connection& connection = database.connection();
  RequireHeap(connection);
  if (scope.is_whole()) return StoredHeap(connection);

  std::map<int64_t, std::vector<core::Window>> windows_by_process;
  Statement select(connection, "SELECT process_id FROM thread WHERE id = ?");
  for (const core::Window& window : WindowsOf(database, scope)) {
    if (select.Bind(window.thread_id).Step()) windows_by_process[select.Int(0)].push_back(window);
  }
  const int64_t end_ts = connection.QueryInt("SELECT ts + dur FROM capture").value_or(0);
  HeapSumsByStack sums;
  for (auto& [process_id, windows] : windows_by_process) {
    HeapLedger ledger(std::move(windows), end_ts);
    ForEachHeapChunk(connection, process_id, [&](std::span<const format::HeapEvent> events) {
      for (const format::HeapEvent& event : events) ledger.Add(event);
    });
    for (const auto& [stack_id, own] : ledger.Finish(connection)) sums[stack_id].Add(own);
  }
  return sums;
}

StackAmounts HeapAmountsOf(const Database& database, const Scope& scope, HeapMeasure measure) {
  StackAmounts amounts;
  for (const auto& [stack_id, sums] : HeapOf(database, scope)) {
    const auto [blocks, bytes] = sums.*measure;
    if (blocks > 0) amounts[stack_id].Add(bytes, blocks);
  }
  return amounts;
}

}  // namespace hookline::db
