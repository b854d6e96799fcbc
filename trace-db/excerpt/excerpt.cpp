#include "hookline/db/excerpt.h"

#include <algorithm>

#include "excerpt/function_copier.h"
#include "excerpt/row_copier.h"
#include "hookline/db/temporary.h"

namespace hookline::db {
namespace {

// It names no frames, since those are copied as rows.
format::Capture StartOf(const Connection& source, const excerpt::Extent& extent) {
  const int64_t start_ts = extent.Whole().from_ts;
  Statement row =
      source.Query("SELECT unix_time_ns + (? - ts), clock, zone_cost_ps FROM capture", start_ts);
  row.Step();
  return {.start_ns = start_ts,
          .unix_time_ns = row.Int(0),
          .clock = row.Text(1),
          .zone_cost_ps = static_cast<uint32_t>(row.Int(2)),
          .is_excerpt = true};
}

}  // namespace

Database Excerpt(const Database& database, const Scope& scope, const Progress& progress) {
  const Connection& source = database.connection();
  const ReadLock lock(source);
  const excerpt::Extent extent(database, scope);
  excerpt::ZoneCopier zones(source, extent, [&](double share) { progress(share / 2); });
  const auto write = [&](format::TraceWriter& writer) {
    writer.Write(StartOf(source, extent));
    zones.WriteTo(writer);
    excerpt::CopyFunctions(source, extent, zones.is_called(), writer);
    writer.Write(format::CaptureEnd{.ts_ns = extent.Whole().to_ts});
  };
  return ImportTemporarily(
      write, [&](const Connection& target) { excerpt::CopyRows(source, extent, zones, target); },
      [&](double share) { progress((1 + share) / 2); });
}

uint64_t LeastExcerptBytes(const Database& database, const Scope& scope) {
  const ReadLock lock(database.connection());
  const excerpt::Extent extent(database, scope);
  uint64_t bytes = 0;
  Statement size(database.connection(), R"(
    SELECT length(functions) + length(exits) + length(gaps) + length(durs)
    FROM zone_chunk_data WHERE first_id = ?)");
  for (Statement row(database.connection(),
                     "SELECT thread_id, first_ts, last_ts, first_id FROM zone_chunk");
       row.Step();) {
    if (extent.Holds(row.Int(0), row.Int(1), row.Int(2)) && size.Bind(row.Int(3)).Step()) {
      bytes += size.Int(0);
    }
  }
  // Each span opens a live thread's zones anew, in a chunk of its own.
  constexpr uint64_t kChunkBytes = 100;
  for (Statement row(database.connection(), R"(
         SELECT thread_id, min(first_ts), max(last_ts) FROM zone_chunk GROUP BY thread_id)");
       row.Step();) {
    if (!extent.threads.contains(row.Int(0))) continue;
    const auto first =
        std::ranges::upper_bound(extent.spans, row.Int(1), {}, &excerpt::Span::to_ts);
    const auto end = std::ranges::upper_bound(first, extent.spans.end(), row.Int(2), {},
                                              &excerpt::Span::from_ts);
    bytes += kChunkBytes * (end - first);
  }
  return bytes;
}

}  // namespace hookline::db
