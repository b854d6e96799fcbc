#include "import/problems.h"

#include <algorithm>

#include "analysis/explainer.h"
#include "analysis/recorded_dur.h"
#include "hookline/core/percentile.h"
#include "hookline/core/spikes.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "loss_reasons.h"

namespace hookline::db {
namespace {

std::string AdviceFor(const Cause& cause) {
  if (!cause.lock.empty()) return fmt::format("hold the lock '{}' for less time", cause.lock);
  if (cause.kind == Cause::Kind::kLockWait) return "hold that mutex for less time";
  if (cause.kind == Cause::Kind::kRunnable)
    return "run less beside it, or raise the thread's priority";
  if (cause.kind == Cause::Kind::kPageFaults)
    return "reuse that memory, or touch it before it is needed";
  if (cause.kind == Cause::Kind::kBlocked) return "move that wait out of the frame's thread";
  if (cause.IsRecording()) return "name the functions to record, with --enable";
  if (!cause.thread.empty()) {
    return fmt::format("shorten {}, or do not wait for it within the frame", cause.Function());
  }
  if (cause.kind != Cause::Kind::kSlowerCalls) {
    return fmt::format("spread the calls of {} over more frames, or move them to another thread",
                       cause.Function());
  }
  return fmt::format("look in {} for a loop or a wait; `hookline profile --by lines` shows samples",
                     cause.Function());
}

// Only the spikes and a spread of typical frames are read, so that memory is bounded.
void AddSpikes(const Connection& connection, std::vector<Problem>& problems) {
  constexpr int64_t kFewestFrames = 10;
  constexpr int64_t kMostFrames = 100'000;
  constexpr size_t kMostSingleSpikes = 5;
  const int64_t count =
      connection.QueryInt("SELECT count(*) FROM frame WHERE NOT settling").value_or(0);
  if (count < kFewestFrames) return;
  const auto percentile = [&](double percent) {
    return connection
        .QueryInt("SELECT dur FROM frame WHERE NOT settling ORDER BY dur LIMIT 1 OFFSET ?",
                  core::NearestRank(percent, count) - 1)
        .value_or(0);
  };
  const int64_t p25_dur = percentile(25);
  const int64_t typical_dur = percentile(50);
  const int64_t p75_dur = percentile(75);
  const auto frames_where = [&](std::string_view condition, auto... parameters) {
    return ReadSamples(
        connection.Query(fmt::format("SELECT {} FROM frame WHERE NOT settling AND {} LIMIT {}",
                                     kFrameSampleColumns, condition, kMostFrames),
                         parameters...));
  };
  std::vector<Sample> spikes = frames_where("dur > ? ORDER BY dur DESC",
                                            core::SpikeThreshold(p25_dur, typical_dur, p75_dur));
  if (spikes.empty()) return;
  std::vector<Sample> typical = frames_where("dur BETWEEN ? AND ? AND id * 40503 % 65521 % ? = 0",
                                             p25_dur, p75_dur, 1 + (10 * count / kMostFrames));
  if (typical.empty()) typical = frames_where("dur = ?", typical_dur);
  std::vector<uint32_t> other_threads;
  for (Statement row(connection,
                     "SELECT thread_id FROM zone_chunk EXCEPT SELECT thread_id FROM frame "
                     "EXCEPT SELECT thread_id FROM gpu_queue");
       row.Step();) {
    other_threads.push_back(row.Int(0));
  }

  // A small part of what the import has read.
  const int64_t zones = connection.QueryInt("SELECT zones FROM capture").value_or(0);
  Explainer explainer(connection, {std::ssize(typical), typical}, std::move(other_threads),
                      std::clamp<int64_t>(zones / 200, 300'000, 3'000'000));
  const auto add = [&](std::string kind, std::span<const Sample> slow, const std::string& summary) {
    Problem problem = {.kind = std::move(kind), .summary = summary};
    double stake_dur = 0;
    for (const Sample& frame : slow) stake_dur += static_cast<double>(frame.dur - typical_dur);
    problem.stake_dur = static_cast<int64_t>(std::min(stake_dur, 4e18));
    const Sample& worst = *std::ranges::max_element(slow, {}, &Sample::dur);
    problem.ts = worst.ts;
    problem.thread_id = worst.thread_id;
    problem.frame_id = worst.frame_id;
    problem.advice = fmt::format("see `hookline why --frame-id {}`", worst.frame_id);
    if (const Explanation why = explainer.Explain(slow); !why.causes.empty()) {
      problem.summary += ": " + why.causes.front().Describe();
      problem.advice = fmt::format("{}; {}", AdviceFor(why.causes.front()), problem.advice);
    }
    problems.push_back(std::move(problem));
  };

  std::ranges::sort(spikes, {}, &Sample::frame_id);
  std::vector<int64_t> numbers(spikes.size());
  std::vector<int64_t> times(spikes.size());
  std::ranges::transform(spikes, numbers.begin(), &Sample::frame_id);
  std::ranges::transform(spikes, times.begin(), &Sample::ts);
  const core::Rhythm rhythm = core::FindRhythm(numbers, times);
  std::vector<Sample> periodic;
  std::vector<Sample> others;
  for (size_t i = 0; i < spikes.size(); ++i) {
    (std::ranges::binary_search(rhythm.indexes, i) ? periodic : others).push_back(spikes[i]);
  }
  if (!periodic.empty()) {
    add("periodic", periodic,
        fmt::format("{} slow frames, one every {} frames ({})", FormatCount(std::ssize(periodic)),
                    FormatCount(rhythm.period_frames), FormatDuration(rhythm.period_dur)));
  }
  std::ranges::sort(others, std::greater(), &Sample::dur);
  const size_t singles = others.size() > kMostSingleSpikes + 1 ? kMostSingleSpikes : others.size();
  for (const Sample& frame : std::span(others).first(singles)) {
    add("spike", {&frame, 1},
        fmt::format("frame {} took {}, against a usual {}", frame.frame_id,
                    FormatDuration(frame.dur), FormatDuration(typical_dur)));
  }
  if (const std::span rest = std::span(others).subspan(singles); !rest.empty()) {
    add("spike", rest, fmt::format("{} more slow frames", FormatCount(std::ssize(rest))));
  }
}

void AddContention(const Connection& connection, std::vector<Problem>& problems) {
  // With `max`, SQLite takes the bare columns from the longest wait's row.
  Statement row(connection, R"(
    SELECT name, total(wait_dur) AS waited, count(*), max(wait_dur), ts, thread_id FROM lock
    WHERE holder_thread_id IS NOT NULL GROUP BY name
    HAVING waited * 100 > ? ORDER BY waited DESC LIMIT 10)");
  row.Bind(RecordedDur(connection));
  while (row.Step()) {
    problems.push_back(
        {.kind = "contention",
         .stake_dur = row.Int(1),
         .ts = row.Int(4),
         .thread_id = row.Int(5),
         .summary = fmt::format("the lock '{}' was taken when wanted {}; the longest wait was {}",
                                row.Bytes(0), FormatCount(row.Int(2), "time", "times"),
                                FormatDuration(row.Int(3))),
         .advice = "hold it for less time, or split it; see `hookline profile --by locks`"});
  }
}

void AddLosses(const Connection& connection, std::vector<Problem>& problems) {
  for (Statement row(connection, "SELECT reason, total(dur), min(ts) FROM loss WHERE NOT " +
                                     LossHasSql(kIntended) + " GROUP BY reason");
       row.Step();) {
    problems.push_back(
        {.kind = "loss",
         .stake_dur = row.Int(1),
         .ts = row.Int(2),
         .summary = fmt::format("{}: {}", row.Bytes(0), LossNamed(row.Bytes(0)).meaning),
         .advice = std::string(LossNamed(row.Bytes(0)).advice)});
  }
}

void AddOverhead(const Connection& connection, std::vector<Problem>& problems) {
  constexpr double kTolerated = 0.1;
  Statement row(connection, R"(
    SELECT total(cost), total(self_dur), name, calls, max(cost)
    FROM (SELECT *, calls * coalesce(cost_dur, (SELECT zone_cost_ps FROM capture) / 1000.0, 0) AS cost
          FROM function_stats LEFT JOIN probe USING (function_id)))");
  row.Step();
  const double share =
      std::min(static_cast<double>(row.Int(0)) / static_cast<double>(row.Int(1)), 1.0);
  if (row.Int(1) <= 0 || share <= kTolerated) return;
  problems.push_back(
      {.kind = "overhead",
       .stake_dur = std::min(row.Int(0), row.Int(1)),
       .summary = fmt::format("recording took about {:.0f}% of the recorded time", 100 * share),
       .advice = fmt::format("give --budget 5%, or disable the busiest functions, first {} with {}",
                             row.Bytes(2), FormatCount(row.Int(3), "call", "calls"))});
}

}  // namespace

void FindProblems(const Connection& connection) {
  std::vector<Problem> problems;
  for (const auto add : {AddSpikes, AddContention, AddLosses, AddOverhead, AddGpuProblems})
    add(connection, problems);
  std::ranges::sort(problems, std::greater(), &Problem::stake_dur);
  Statement insert(connection, "INSERT INTO problem VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)");
  for (const Problem& each : problems) {
    insert.Run(each.kind, each.stake_dur, each.ts, each.thread_id, each.frame_id, each.summary,
               each.advice);
  }
}

}  // namespace hookline::db
