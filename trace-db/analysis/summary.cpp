#include "hookline/db/summary.h"

#include <algorithm>
#include <cmath>

#include "analysis/functions.h"
#include "analysis/samples.h"
#include "analysis/series.h"
#include "hookline/core/tree_views.h"
#include "hookline/support/error.h"
#include "loss_reasons.h"
#include "packed_frames.h"
#include "sqlite.h"

namespace hookline::db {
namespace {

Statement SelectCapture(const Connection& connection, std::string_view columns) {
  Statement row(connection, fmt::format("SELECT {} FROM capture", columns));
  if (!row.Step()) connection.FailDamaged();
  return row;
}

CaptureSummary SummarizeCapture(const Connection& connection) {
  const Statement row = SelectCapture(connection, R"(
    (SELECT coalesce(nullif(cmdline, ''), name) FROM process ORDER BY id = 0, id LIMIT 1), dur,
    (SELECT count(*) FROM process), (SELECT count(*) FROM thread), zones,
    (SELECT count(*) FROM function_stats), (SELECT count(*) FROM function), is_excerpt)");
  return {.command = row.Text(0),
          .dur = row.Int(1),
          .processes = row.Int(2),
          .threads = row.Int(3),
          .zones = row.Int(4),
          .functions_called = row.Int(5),
          .functions_known = row.Int(6),
          .is_excerpt = row.Int(7) != 0};
}

FrameSummary SummarizeFrames(const Database& database, int64_t top) {
  const Connection& connection = database.connection();
  const Statement row = SelectCapture(connection, fmt::format(R"(
    frame_selector, frame_mode,
    (SELECT count(*) FROM unfinished_frame WHERE {0}), (SELECT max(dur) FROM unfinished_frame WHERE {0}))",
                                                              kIsMainUnfinishedSql));
  FrameSummary frames = {.selector = row.Text(0),
                         .mode = row.Text(1),
                         .unfinished_count = row.Int(2),
                         .longest_unfinished_dur = row.Int(3)};
  core::Durations durations;
  double overhead_dur = 0;
  int64_t overhead_count = 0;
  const int64_t first_settled_id = FirstSettledFrameId(connection);
  ForEachFrameBatch(connection, [&](std::span<const FrameRow> batch) {
    frames.count += std::ssize(batch);
    for (const FrameRow& frame : batch) {
      if (frame.id < first_settled_id) continue;
      durations.Add(frame.dur);
      if (frame.overhead_dur < 0) continue;
      overhead_dur += static_cast<double>(frame.overhead_dur);
      ++overhead_count;
    }
  });
  frames.settling_count = frames.count - durations.count();
  frames.mean_overhead_dur = static_cast<int64_t>(
      std::min(overhead_dur / static_cast<double>(std::max<int64_t>(overhead_count, 1)), 4e18));
  if (frames.count == 0) {
    frames.why_none = WhyNoFrames(connection);
    return frames;
  }
  constexpr int kBins = 12;
  if (durations.count() == 0) connection.FailDamaged();
  frames.p50_dur = durations.Percentile(50);
  frames.p90_dur = durations.Percentile(90);
  frames.p99_dur = durations.Percentile(99);
  frames.p999_dur = durations.Percentile(99.9);
  frames.max_dur = durations.Percentile(100);
  frames.histogram = durations.Histogram(kBins);

  Statement slow = connection.Query(R"(
    SELECT id, ts - (SELECT ts FROM capture), dur, thread_id
    FROM frame WHERE NOT settling ORDER BY dur DESC, id LIMIT ?)",
                                    top);
  while (slow.Step()) {
    frames.slowest.push_back({.id = slow.Int(0),
                              .since_start = slow.Int(1),
                              .dur = slow.Int(2),
                              .thread = ThreadLabel(connection, slow.Int(3))});
  }
  return frames;
}

std::vector<FunctionSummary> TopFunctions(const Connection& connection, std::string_view column,
                                          int64_t top) {
  Statement row = connection.Query(fmt::format(R"(
    SELECT name, calls, total_dur, self_dur, p50_dur, p99_dur, partial FROM function_stats
    ORDER BY {} DESC, function_id LIMIT ?)",
                                               column),
                                   top);
  std::vector<FunctionSummary> functions;
  while (row.Step()) {
    functions.push_back({.name = row.Text(0),
                         .calls = row.Int(1),
                         .total_dur = row.Int(2),
                         .self_dur = row.Int(3),
                         .p50_dur = row.OptionalInt(4),
                         .p99_dur = row.OptionalInt(5),
                         .partial = row.Int(6) != 0});
  }
  return functions;
}

std::vector<LossSummary> SummarizeLosses(const Connection& connection) {
  // `total` cannot overflow, where `sum` would fail the query.
  Statement row(connection, R"(
    SELECT reason, count(*), total(dur), CASE WHEN count(events) > 0 THEN total(events) END
    FROM loss GROUP BY reason)");
  std::vector<LossSummary> losses;
  while (row.Step()) {
    losses.push_back({.reason = row.Text(0),
                      .meaning = std::string(LossNamed(row.Bytes(0)).meaning),
                      .count = row.Int(1),
                      .dur = row.Int(2),
                      .events = row.OptionalInt(3)});
  }
  return losses;
}

std::vector<ProblemSummary> TopProblems(const Connection& connection, int64_t top) {
  std::vector<ProblemSummary> problems;
  for (Statement row = connection.Query(
           "SELECT kind, stake_dur, summary, advice FROM problem ORDER BY id LIMIT ?", top);
       row.Step();) {
    problems.push_back({row.Text(0), row.Int(1), row.Text(2), row.Text(3)});
  }
  return problems;
}

// Only where there are no zones, since it reads every sample.
std::vector<FunctionSummary> TopSampled(const Database& database, int64_t top, int64_t& whole_dur) {
  std::vector<FunctionSummary> functions;
  const Scope scope = WithDefaultSamples(database, {});
  if (scope.samples.empty() || top == 0) return functions;
  const core::CallTree tree = CallTreeOf(database, scope);
  whole_dur = tree.front().total_dur;
  FunctionNames names(database.connection());
  for (const core::FunctionTotals& each : core::Flatten(tree)) {
    if (std::ssize(functions) == top || each.self_dur == 0) break;
    functions.push_back({names(each.function_id), each.calls, each.total_dur, each.self_dur});
  }
  return functions;
}

}  // namespace

Summary Summarize(const Database& database, int64_t top) {
  const Connection& connection = database.connection();
  const ReadLock lock(connection);
  Summary summary = {
      .capture = SummarizeCapture(connection),
      .frames = SummarizeFrames(database, top),
      .recorded_dur = connection.QueryInt("SELECT total(self_dur) FROM function_stats").value_or(0),
      .by_self_dur = TopFunctions(connection, "self_dur", top),
      .by_total_dur = TopFunctions(connection, "total_dur", top),
      .losses = SummarizeLosses(connection),
      .problems = TopProblems(connection, top)};
  summary.by_samples = TopSampled(database, top, summary.recorded_dur);
  return summary;
}

int64_t CountFrames(const Database& database) {
  return database.connection()
      .QueryInt("SELECT (SELECT count(*) FROM frame) - count(*) FROM frame WHERE id < ?",
                FirstSettledFrameId(database.connection()))
      .value_or(0);
}

std::string WhyNoFrames(const Connection& connection) {
  const Statement row = SelectCapture(connection, R"(
    frame_problem, frame_selector, frame_mode, zones, (SELECT count(*) FROM function))");
  if (row.Int(3) == 0 && row.Int(4) == 0) {
    return "no instrumented code ran; compile and link the program with the flag that `hookline "
           "flags` prints";
  }
  if (!row.Bytes(0).empty()) return row.Text(0);
  if (row.Bytes(2) == "call") return fmt::format("no call of '{}' ran to its end", row.Bytes(1));
  if (row.Bytes(2) == "marked") return fmt::format("no frame named '{}' ended", row.Bytes(1));
  if (row.Bytes(2) == "between") {
    return fmt::format("no thread called '{}' twice without losing events", row.Bytes(1));
  }
  return "none were asked for; give --frame FUNC (each call is a frame) or --frame-between FUNC "
         "(from one call to the next) when recording, or with the .hlt file";
}

}  // namespace hookline::db
