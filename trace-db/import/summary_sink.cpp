#include "import/summary_sink.h"

#include "hookline/core/spans.h"

namespace hookline::db {
namespace {

constexpr size_t kFewestZones = 2048;
constexpr size_t kZonesForASpan = 32;
constexpr size_t kUsualLanes = 8;

}  // namespace

SummarySink::SummarySink(const Connection& connection)
    : insert_(connection, "INSERT INTO zone_chunk_summary VALUES (?, ?, ?)") {}

void SummarySink::Add(const ZoneBatch& batch) {
  const size_t most_spans = batch.begun.size() / kZonesForASpan;
  // Deep recursion leaves little to merge.
  if (batch.begun.size() < kFewestZones || batch.resumed.size() > most_spans) return;
  core::SpanMerger merger(
      core::SpanMerger::ShiftFor(batch.begun.back().ts - batch.begun.front().ts,
                                 static_cast<int64_t>(most_spans / kUsualLanes)));
  for (int64_t id = batch.first_id; const PairedZone& zone : batch.begun) {
    merger.AddZone(zone.depth, zone.ts, zone.open() ? core::Span::kOpen : zone.dur, id++,
                   zone.function_id);
  }
  merger.Fit(most_spans);
  if (merger.spans().size() > 4 * most_spans) return;
  insert_.Run(batch.first_id, merger.shift(),
              Blob{core::EncodeSpans(merger.spans(), /*with_values=*/false)});
}

}  // namespace hookline::db
