#include <utility>

#include "hookline/db/results.h"

namespace hookline::db {
namespace {

Section CaptureSection(const CaptureSummary& capture) {
  return {
      .name = "capture",
      .columns = {"command", "dur", "processes", "threads", "zones", "functions_called",
                  "functions_known", "is_excerpt"},
      .rows = {{capture.command, capture.dur, capture.processes, capture.threads, capture.zones,
                capture.functions_called, capture.functions_known, int64_t{capture.is_excerpt}}},
      .is_list = false};
}

Section FramesSection(const FrameSummary& frames) {
  const auto if_any = [&frames](int64_t dur) { return frames.count > 0 ? Value(dur) : Value(); };
  return {.name = "frames",
          .columns = {"count", "unfinished", "p50_dur", "p90_dur", "p99_dur", "p999_dur", "max_dur",
                      "selector", "why_none", "settling", "mean_overhead_dur"},
          .rows = {{frames.count, frames.unfinished_count, if_any(frames.p50_dur),
                    if_any(frames.p90_dur), if_any(frames.p99_dur), if_any(frames.p999_dur),
                    if_any(frames.max_dur), frames.selector, frames.why_none, frames.settling_count,
                    if_any(frames.mean_overhead_dur)}},
          .is_list = false};
}

Section ListSection(std::string name, std::vector<std::string> columns, const auto& items,
                    auto row_of) {
  Section section = {.name = std::move(name), .columns = std::move(columns)};
  for (const auto& item : items) section.rows.push_back(row_of(item));
  return section;
}

Section FunctionsSection(std::string name, const std::vector<FunctionSummary>& functions) {
  return ListSection(std::move(name),
                     {"name", "calls", "total_dur", "self_dur", "p50_dur", "p99_dur", "partial"},
                     functions, [](const FunctionSummary& function) -> Row {
                       return {function.name,
                               function.calls,
                               function.total_dur,
                               function.self_dur,
                               ValueOrNull(function.p50_dur),
                               ValueOrNull(function.p99_dur),
                               int64_t{function.partial}};
                     });
}

}  // namespace

std::vector<Section> SectionsOf(const Summary& summary) {
  return {
      CaptureSection(summary.capture),
      FramesSection(summary.frames),
      ListSection("histogram", {"from_dur", "to_dur", "frames"}, summary.frames.histogram,
                  [](const core::DurationBin& bin) -> Row {
                    return {bin.from_dur, bin.to_dur, bin.count};
                  }),
      ListSection("slowest_frames", {"id", "since_start", "dur", "thread"}, summary.frames.slowest,
                  [](const SlowFrame& frame) -> Row {
                    return {frame.id, frame.since_start, frame.dur, frame.thread};
                  }),
      FunctionsSection("functions_by_self", summary.by_self_dur),
      FunctionsSection("functions_by_total", summary.by_total_dur),
      FunctionsSection("functions_by_samples", summary.by_samples),
      ListSection("losses", {"reason", "count", "dur", "events"}, summary.losses,
                  [](const LossSummary& loss) -> Row {
                    return {loss.reason, loss.count, loss.dur, ValueOrNull(loss.events)};
                  }),
      ListSection("problems", {"kind", "stake_dur", "summary", "advice"}, summary.problems,
                  [](const ProblemSummary& problem) -> Row {
                    return {problem.kind, problem.stake_dur, problem.summary, problem.advice};
                  })};
}

}  // namespace hookline::db
