#include "excerpt/function_copier.h"

#include <map>
#include <set>
#include <utility>

#include "hookline/format/system_records.h"
#include "probe_costs.h"

namespace hookline::db::excerpt {
namespace {

// One function each, in order of time.
std::vector<format::Switch> SwitchesIn(const Connection& source, const Extent& extent) {
  std::set<int64_t> processes;
  Statement process_of(source, "SELECT process_id FROM thread WHERE id = ?");
  for (const uint32_t thread_id : extent.threads) {
    if (process_of.Bind(thread_id).Step()) processes.insert(process_of.Int(0));
  }

  std::vector<format::Switch> switches;
  std::map<std::pair<int64_t, int64_t>, format::Switch> latest_in_gap;
  Statement row(source, R"(
    SELECT function_id, process_id, ts, enabled, by_budget FROM function_switch ORDER BY ts, rowid)");
  bool has_row = row.Step();
  const auto read_before = [&](int64_t ts, auto take) {
    for (; has_row && row.Int(2) < ts; has_row = row.Step()) {
      if (!processes.contains(row.Int(1))) continue;
      take(format::Switch{.process = static_cast<format::ProcessId>(row.Int(1)),
                          .ts_ns = row.Int(2),
                          .enabled = row.Int(3) != 0,
                          .functions = {static_cast<format::FunctionId>(row.Int(0))},
                          .by_budget = row.Int(4) != 0});
    }
  };
  for (const Span& span : extent.spans) {
    const int64_t start_ts = extent.Padded(span).from_ts;
    read_before(start_ts, [&](format::Switch change) {
      change.ts_ns = start_ts;
      latest_in_gap[{row.Int(0), row.Int(1)}] = std::move(change);
    });
    for (auto& [key, change] : std::exchange(latest_in_gap, {})) switches.push_back(change);
    read_before(span.to_ts, [&](format::Switch change) { switches.push_back(std::move(change)); });
  }
  return switches;
}

}  // namespace

void CopyFunctions(const Connection& source, const Extent& extent, std::vector<bool> is_called,
                   format::TraceWriter& writer) {
  std::vector<bool> is_kept = std::move(is_called);
  std::vector<format::Switch> switches = SwitchesIn(source, extent);
  std::erase_if(switches,
                [&](const auto& change) { return change.functions[0] >= is_kept.size(); });
  for (const format::Switch& change : switches) {
    if (change.by_budget) is_kept[change.functions[0]] = true;
  }

  format::Functions kept;
  for (Statement row = source.Query(R"(
         SELECT id, name, symbol, file, line, module, has_unguarded_copies, groups, color
         FROM function WHERE id BETWEEN 1 AND ?)",
                                    format::kMaxFunctions);
       row.Step();) {
    if (!is_kept[row.Int(0)]) continue;
    kept.functions.push_back({static_cast<format::FunctionId>(row.Int(0)), row.Text(1), row.Text(2),
                              row.Text(3), static_cast<uint32_t>(row.Int(4)), row.Text(5),
                              row.Int(6) != 0, row.Text(7), static_cast<uint32_t>(row.Int(8))});
  }
  writer.Write(kept);
  format::ProbeCosts costs;
  for (const auto [id, cost_ns] : ReadProbeCosts(source)) costs.items.push_back({id, cost_ns});
  if (!costs.items.empty()) writer.Write(costs);
  for (const format::Switch& change : switches) {
    if (is_kept[change.functions[0]]) writer.Write(change);
  }
}

}  // namespace hookline::db::excerpt
