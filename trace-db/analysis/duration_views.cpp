// How long the calls take that begin in a scope, each counted whole.
#include <algorithm>
#include <unordered_map>

#include "analysis/functions.h"
#include "analysis/views.h"
#include "hookline/core/durations.h"
#include "hookline/db/zone_batches.h"
#include "zone/window_reader.h"

namespace hookline::db {
namespace {

// Adds each finished call of these functions to its `core::Durations`.
void Gather(const Database& database, const Scope& scope,
            const std::unordered_map<uint32_t, core::Durations*>& by_function) {
  std::vector<uint32_t> ids;
  std::vector<core::Durations*> targets;
  for (const auto& [id, durations] : by_function) {
    if (id > format::kMaxFunctions) continue;
    ids.push_back(id);
    targets.resize(std::max<size_t>(targets.size(), id + 1));
    targets[id] = durations;
  }
  const auto add = [&targets](const core::ZoneColumns& zones, size_t first, size_t end) {
    for (size_t row = first; row < end; ++row) {
      const uint32_t id = zones.function_id[row];
      if (id < targets.size() && targets[id] != nullptr && zones.unfinished[row] == 0) {
        targets[id]->Add(zones.dur[row]);
      }
    }
  };
  if (scope.is_whole()) {
    ReadZoneBatches(database, {.function_ids = ids}, [&add](const SharedZones& zones) {
      add(*zones, 0, zones->size());
      return true;
    });
    return;
  }
  WindowReader reader(database.connection());
  for (const core::Window& window : WindowsOf(database, scope)) reader.ForEachRun(window, add);
}

}  // namespace

Table PercentilesView(const Database& database, const ViewRequest& request) {
  const auto is_wanted = FunctionTest(database, request);
  std::vector<std::pair<uint32_t, core::Durations>> functions;
  for (const core::FunctionTotals& totals : TotalsOf(database, request.scope)) {
    if (totals.function_id != core::kOtherPaths && is_wanted(totals.function_id) &&
        std::ssize(functions) < request.top) {
      functions.emplace_back(totals.function_id, core::Durations());
    }
  }
  std::unordered_map<uint32_t, core::Durations*> by_function;
  for (auto& [id, durations] : functions) by_function[id] = &durations;
  Gather(database, request.scope, by_function);

  FunctionNames names(database.connection());
  std::vector<Row> rows;
  for (auto& [id, durations] : functions) {
    if (durations.count() == 0) continue;
    Row& row = rows.emplace_back(Row{durations.count()});
    for (const double percent : {0.0, 50.0, 90.0, 99.0, 99.9, 100.0}) {
      row.emplace_back(durations.Percentile(percent));
    }
    row.emplace_back(names(id));
  }
  return TableOf(
      {"calls", "min_dur", "p50_dur", "p90_dur", "p99_dur", "p999_dur", "max_dur", "name"},
      std::move(rows));
}

Table HistogramView(const Database& database, const ViewRequest& request) {
  core::Durations durations;
  std::unordered_map<uint32_t, core::Durations*> by_function;
  for (const uint32_t id : FunctionsOf(database, request)) {
    by_function[id] = &durations;
  }
  Gather(database, request.scope, by_function);
  constexpr int64_t kMostBins = 1000;
  std::vector<Row> rows;
  for (const core::DurationBin& bin : durations.Histogram(std::min(request.top, kMostBins))) {
    rows.push_back({bin.from_dur, bin.to_dur, bin.count});
  }
  return TableOf({"from_dur", "to_dur", "calls"}, std::move(rows));
}

}  // namespace hookline::db
