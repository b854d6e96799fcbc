#include "analysis/heap_chunks.h"

#include "hookline/support/error.h"

namespace hookline::db {

void InsertHeapChunk(Statement& insert, const format::HeapEvents& block) {
  insert.Run(block.process, block.ts_ns, block.duration_ns, block.event_count, Blob{block.codes},
             Blob{block.times});
}

std::vector<int64_t> ProcessesWithHeaps(const Connection& connection) {
  std::vector<int64_t> ids;
  for (Statement row(connection, "SELECT DISTINCT process_id FROM heap_chunk ORDER BY 1");
       row.Step();) {
    ids.push_back(row.Int(0));
  }
  return ids;
}

void ForEachHeapChunk(const Connection& connection, int64_t process_id,
                      const std::function<void(std::span<const format::HeapEvent>)>& visit) {
  std::vector<format::HeapEvent> events;
  for (Statement row = connection.Query(
           "SELECT ts, events, codes, times FROM heap_chunk WHERE process_id = ? ORDER BY rowid",
           process_id);
       row.Step();) {
    if (!format::DecodeHeapEvents({.ts_ns = row.Int(0),
                                   .event_count = static_cast<uint32_t>(row.Int(1)),
                                   .codes = row.Text(2),
                                   .times = row.Text(3)},
                                  events)) {
      connection.FailDamaged("in its heap events");
    }
    visit(events);
  }
}

}  // namespace hookline::db
