#include "analysis/series.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "analysis/clock.h"
#include "analysis/functions.h"
#include "hookline/core/percentile.h"
#include "hookline/db/summary.h"
#include "hookline/format/gpu_records.h"
#include "hookline/selector/advice.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "packed_frames.h"
#include "probe_costs.h"
#include "sqlite.h"
#include "zone/chunk_cache.h"
#include "zone/zone_scan.h"

namespace hookline::db {
namespace {

constexpr int64_t kMostCalls = 20'000'000;

// Only a damaged database has other times, and sums of them would overflow.
Sample SampleOf(const FrameRow& frame) {
  constexpr int64_t kLatestNs = int64_t{1} << 61;
  return {.ts = std::clamp<int64_t>(frame.ts, 0, kLatestNs),
          .dur = std::clamp<int64_t>(frame.dur, 0, kLatestNs),
          .zone_id = frame.zone_id,
          .frame_id = static_cast<uint32_t>(frame.id),
          .thread_id = static_cast<uint32_t>(frame.thread_id),
          .overhead_dur = static_cast<float>(std::max<int64_t>(frame.overhead_dur, 0))};
}

std::vector<Sample> AllFrames(const Connection& connection) {
  std::vector<Sample> samples;
  samples.reserve(AboutPackedFrames(connection));
  ForEachFrameBatch(connection, [&samples](std::span<const FrameRow> batch) {
    std::ranges::transform(batch, std::back_inserter(samples), SampleOf);
  });
  return samples;
}

// `first_settled` gets the id of the first frame that the budget was not settling in.
Series ReadFrames(const Connection& connection, const std::string& name, int64_t& first_settled) {
  Series series;
  constexpr std::string_view kNamed = "(?1 = '' OR name = ?1)";
  const auto read = [&](std::string_view sql) {
    return ReadSamples(connection.Query(
        fmt::format(fmt::runtime(sql), kNamed, kFrameSampleColumns, kIsMainUnfinishedSql), name));
  };
  series.samples =
      name.empty() ? AllFrames(connection) : read("SELECT {1} FROM frame WHERE {0} ORDER BY id");
  if (!series.samples.empty()) {
    series.unfinished =
        read("SELECT ts, dur, 0, 0, thread_id, 0 FROM unfinished_frame WHERE {0} AND {2}");
    first_settled = FirstSettledFrameId(connection);
  } else if (name.empty()) {
    series.why_none = "there are no frames: " + WhyNoFrames(connection);
  } else {
    series.samples = read(
        "SELECT ts, dur, 0, 0, thread_id, overhead_dur FROM marked_frame WHERE {} ORDER BY ts");
    series.unfinished = read(
        "SELECT ts, dur, 0, 0, thread_id, 0 FROM unfinished_frame WHERE {} AND zone_id IS NULL");
    if (!series.samples.empty()) return series;
    const std::vector names =
        connection.QueryTexts("SELECT name FROM frame UNION SELECT name FROM marked_frame");
    Fail("{} has no frames named '{}'{}", connection.shown_path(), name,
         SuggestNearNames(name, std::vector<std::string_view>(names.begin(), names.end())));
  }
  return series;
}

Series ReadCalls(const Connection& connection, const std::string& selector) {
  Series series;
  const std::vector<uint32_t> ids = FunctionsMatching(connection, selector);
  int64_t calls = 0;
  Statement function(connection, R"(
    SELECT f.name, has_unguarded_copies, was_off, calls, module = ?
    FROM function AS f LEFT JOIN function_stats ON function_id = id WHERE id = ?)");
  for (const uint32_t id : ids) {
    function.Bind(format::kGpuModule, id).Step();
    calls += function.Int(3);
    if (function.Int(1) != 0 && function.Int(4) != 0) {
      series.why_partial = fmt::format(
          "'{}' was timed in pieces, since it crosses the edge of a submission, command buffer, "
          "render pass or label, or went untimed, as when its command buffer is submitted again "
          "while it runs; begin and end it within one, and use a command buffer for each frame in "
          "flight",
          function.Bytes(0));
    } else if (function.Int(1) != 0) {
      series.why_partial = WhyPartial(function.Bytes(0));
    }
    if (function.Int(2) != 0) {
      series.why_partial = fmt::format(
          "'{0}' was off or muted for some of the capture; record again with --enable '{0}'",
          function.Bytes(0));
    }
  }
  if (calls > kMostCalls) {
    Fail("'{}' has {} calls, and at most {} can be timed one by one; choose a caller of it",
         selector, FormatCount(calls), FormatCount(kMostCalls));
  }

  const auto zone_cost_ns =
      static_cast<float>(connection.QueryInt("SELECT zone_cost_ps FROM capture").value_or(0)) /
      1000;
  const auto probe_costs_ns = ReadProbeCosts(connection);
  const auto cost_of = [&](uint32_t function_id) {
    const auto probed = probe_costs_ns.find(function_id);
    return probed != probe_costs_ns.end() ? static_cast<double>(probed->second) : zone_cost_ns;
  };
  // What each thread's latest call encloses is found by going on from it, also into later chunks.
  ChunkCache cache(connection);
  ZoneScan calls_scan(cache);
  ZoneScan inner(cache);
  std::unordered_map<uint32_t, int64_t> last_inner_ids;
  for (calls_scan.Start({.function_ids = ids}); !calls_scan.done(); calls_scan.Advance()) {
    const core::ZoneColumns& zones = calls_scan.chunk();
    const size_t row = calls_scan.row();
    const uint32_t thread_id = zones.thread_id[row];
    int64_t& last_inner_id = last_inner_ids[thread_id];
    if (zones.id[row] <= last_inner_id) continue;
    size_t end = row + 1;
    double cost_ns = zone_cost_ns;  // Most of the cost of its own probes falls outside it.
    while (end < zones.size() && zones.depth[end] > zones.depth[row])
      cost_ns += cost_of(zones.function_id[end++]);
    last_inner_id = zones.id[end - 1];
    if (end == zones.size()) {
      inner.Start({.id = {.min = last_inner_id + 1}, .thread_id = {thread_id, thread_id}});
      for (; !inner.done() && inner.chunk().depth[inner.row()] > zones.depth[row];
           inner.Advance()) {
        last_inner_id = inner.chunk().id[inner.row()];
        cost_ns += cost_of(inner.chunk().function_id[inner.row()]);
      }
    }
    (zones.unfinished[row] != 0 ? series.unfinished : series.samples)
        .push_back({zones.ts[row], zones.dur[row], zones.id[row], 0, thread_id,
                    static_cast<float>(cost_ns)});
  }
  std::ranges::sort(series.samples, [](const Sample& a, const Sample& b) {
    return std::tie(a.ts, a.zone_id) < std::tie(b.ts, b.zone_id);
  });
  if (series.samples.empty())
    series.why_none = fmt::format("no call of '{}' ran to its end", selector);
  return series;
}

// Each process starts cold.
void SkipWarmUp(const Connection& connection, const Subject& subject,
                std::vector<Sample>& samples) {
  if (subject.skipped_count == 0 && subject.skipped_ns == 0) return;
  std::unordered_map<uint32_t, int64_t> process_ids;
  for (Statement row(connection, "SELECT id, process_id FROM thread"); row.Step();)
    process_ids[row.Int(0)] = row.Int(1);
  struct Start {
    int64_t ts;
    int64_t count;
  };
  std::unordered_map<int64_t, Start> starts;
  size_t kept = 0;
  for (const Sample& sample : samples) {
    Start& start =
        starts.try_emplace(process_ids[sample.thread_id], Start{sample.ts, 0}).first->second;
    if (++start.count > subject.skipped_count && sample.ts - start.ts >= subject.skipped_ns)
      samples[kept++] = sample;
  }
  samples.resize(kept);
}

void UseClock(const Connection& connection, const Subject& subject, Series& series) {
  if (subject.function.empty() && connection.QueryInt(R"(
        SELECT 1 FROM marked_frame WHERE end_thread_id != thread_id AND name = coalesce(
          nullif(?, ''), (SELECT frame_selector FROM capture WHERE frame_mode = 'marked')))",
                                                      subject.frame_set)) {
    Fail("the {} clock follows one thread, and frames of {} end on another; use the wall clock",
         NameOf(subject.clock), connection.shown_path());
  }
  series.clock = subject.clock;
  series.untimed = TimeBy(connection, subject.clock, series.samples);
  if (series.samples.empty()) FailWithoutStates(connection, subject.clock);
  // States end with the capture, so these stay whether or not they are all known.
  const std::vector<Sample> unsure = TimeBy(connection, subject.clock, series.unfinished);
  series.unfinished.insert(series.unfinished.end(), unsure.begin(), unsure.end());
}

}  // namespace

std::vector<Sample> ReadSamples(Statement row) {
  std::vector<Sample> samples;
  while (row.Step()) {
    samples.push_back(
        SampleOf({row.Int(3), row.Int(0), row.Int(1), row.Int(2), row.Int(4), row.Int(5)}));
  }
  return samples;
}

std::string Subject::Describe() const {
  const std::string by =
      clock == Clock::kWall ? "" : fmt::format(" by the {} clock", NameOf(clock));
  if (!function.empty()) return fmt::format("calls of '{}'{}", function, by);
  return (frame_set.empty() ? "frames" : fmt::format("frames '{}'", frame_set)) + by;
}

std::vector<int64_t> Series::Durations() const {
  std::vector<int64_t> durs(samples.size());
  std::ranges::transform(samples, durs.begin(), &Sample::dur);
  return durs;
}

Series::Band Series::BandBetween(double from_percent, double to_percent, size_t fewest,
                                 size_t most) const {
  const auto count = std::ssize(samples);
  const int64_t end = core::NearestRank(to_percent, count);
  const int64_t first = std::clamp<int64_t>(end - static_cast<int64_t>(fewest), 0,
                                            core::NearestRank(from_percent, count) - 1);
  std::vector<int64_t> durs = Durations();
  std::nth_element(durs.begin(), durs.begin() + first, durs.end());
  const int64_t least_dur = durs[first];
  std::nth_element(durs.begin() + first, durs.begin() + end - 1, durs.end());
  const int64_t most_dur = durs[end - 1];

  // Of equal durations, the earlier ranks first.
  int64_t least_rank = std::ranges::count_if(durs, [&](int64_t dur) { return dur < least_dur; });
  int64_t most_rank = std::ranges::count_if(durs, [&](int64_t dur) { return dur < most_dur; });
  Band band = {.count = end - first};
  // A golden-ratio step falls in with no rhythm that the frames may have.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const uint64_t chance =
      std::cmp_less(most, band.count) ? UINT64_MAX / band.count * most : UINT64_MAX;
  for (uint64_t phase = 0; const Sample& sample : samples) {
    if (sample.dur < least_dur || sample.dur > most_dur) continue;
    const bool is_below = sample.dur == least_dur && least_rank++ < first;
    const bool is_above = sample.dur == most_dur && most_rank++ >= end;
    if (is_below || is_above) continue;
    if (std::exchange(phase, phase + kGoldenRatio) <= chance) band.samples.push_back(sample);
  }
  std::ranges::sort(band.samples, [](const Sample& a, const Sample& b) {
    return std::tie(a.dur, a.ts) < std::tie(b.dur, b.ts);
  });
  return band;
}

Series ReadSeries(const Connection& connection, const Subject& subject) {
  if (!subject.function.empty() && !subject.frame_set.empty()) {
    Fail("time either a set of frames or a function, not both");
  }
  int64_t first_settled = 0;
  Series series = subject.function.empty()
                      ? ReadFrames(connection, subject.frame_set, first_settled)
                      : ReadCalls(connection, subject.function);
  std::vector<Sample>& samples = series.samples;
  if (samples.empty()) return series;
  const int64_t count = std::ssize(samples);
  // Settling frames go second, so that they count towards the warm-up.
  SkipWarmUp(connection, subject, samples);
  samples.erase(samples.begin(),
                std::ranges::lower_bound(samples, first_settled, {}, &Sample::frame_id));
  if (samples.empty()) {
    series.why_none = fmt::format("the warm-up takes all {} {}; record longer", FormatCount(count),
                                  subject.Describe());
  }
  if (subject.clock != Clock::kWall && !samples.empty()) UseClock(connection, subject, series);
  return series;
}

}  // namespace hookline::db
