#include "check/measurement.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analysis/gpu_frames.h"
#include "analysis/profiler.h"
#include "hookline/core/percentile.h"
#include "hookline/core/regression.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "loss_reasons.h"

namespace hookline::db {
namespace {

struct Losses {
  int64_t most_frames = 0;
  bool is_unknown = false;
  std::set<std::string> reasons;
  std::map<std::pair<uint32_t, int64_t>, int64_t> stalls;  // Each start, by thread and end.
};

// Losses on other threads do not matter when a single thread runs the frames. A frame needs at
// least one event; one more covers the frame that the loss cut into.
Losses LossesOf(const Connection& connection, const Series& series) {
  constexpr int64_t kPlenty = int64_t{1} << 40;
  const uint32_t thread_id = series.samples.front().thread_id;
  const auto is_on_it = [thread_id](const Sample& sample) { return sample.thread_id == thread_id; };
  const bool has_one_thread = std::ranges::all_of(series.samples, is_on_it) &&
                              std::ranges::all_of(series.unfinished, is_on_it);
  Losses losses;
  for (Statement row(connection, "SELECT thread_id, ts, ts + dur, events, reason FROM loss");
       row.Step();) {
    const std::string_view reason = row.Bytes(4);
    // A stalled thread sleeps, which the cpu clock has left out already.
    if (reason == "stall" && series.clock != Clock::kCpu)
      losses.stalls[{row.Int(0), row.Int(2)}] = row.Int(1);
    if (LossHas(reason, kSparesFrames)) continue;
    if (row.OptionalInt(0) && has_one_thread && row.Int(0) != thread_id) continue;
    losses.reasons.emplace(reason);
    losses.is_unknown |= !row.OptionalInt(3) || (row.Int(3) == 0 && reason == "dropped");
    losses.most_frames =
        std::min(losses.most_frames + std::clamp<int64_t>(row.Int(3), 0, kPlenty) + 1, kPlenty);
  }
  return losses;
}

int64_t NetDur(const Sample& sample, const Losses& losses) {
  int64_t dur = sample.dur - std::llround(sample.overhead_dur);
  const int64_t end_ts = sample.end_ts();
  for (auto stall = losses.stalls.upper_bound({sample.thread_id, sample.ts});
       stall != losses.stalls.end() && stall->first.first == sample.thread_id &&
       stall->second < end_ts;
       ++stall) {
    dur -= std::min(stall->first.second, end_ts) - std::max(stall->second, sample.ts);
  }
  return std::max<int64_t>(dur, 0);
}

int64_t AtRank(std::vector<int64_t>& durs, int64_t rank) {
  if (rank < 1) return 0;
  if (rank > std::ssize(durs)) return kUnboundedDur;
  std::ranges::nth_element(durs, durs.begin() + rank - 1);
  return durs[rank - 1];
}

}  // namespace

Measurement Measure(const Connection& connection, const Subject& subject, const Series& series,
                    double percent) {
  Measurement measured = {.frames = std::ssize(series.samples),
                          .refusal = series.samples.empty() ? series.why_none : series.why_partial};
  if (series.samples.empty()) return measured;
  std::vector<int64_t> durs = series.Durations();
  measured.noise = core::PercentileNoise(durs, percent);
  measured.dur = core::Percentile(durs, percent);

  const Losses losses = LossesOf(connection, series);
  std::vector<int64_t> net_durs(durs.size());
  std::ranges::transform(series.samples, net_durs.begin(),
                         [&losses](const Sample& sample) { return NetDur(sample, losses); });
  measured.net_dur = core::Percentile(net_durs, percent);

  const int64_t lost = losses.most_frames;
  const int64_t missing = lost + std::ssize(series.untimed);
  measured.least_dur =
      AtRank(durs, core::NearestRank(percent, measured.frames + missing) - missing);
  for (const Sample& sample : series.untimed) durs.push_back(sample.dur);
  // The frame that was running when the capture stopped is no evidence, unless it was already late.
  for (const Sample& sample : series.unfinished) {
    if (sample.dur > measured.dur) durs.push_back(sample.dur);
  }
  measured.most_dur = AtRank(durs, core::NearestRank(percent, std::ssize(durs) + lost));
  const std::string reasons = fmt::format("{}", fmt::join(losses.reasons, ","));
  measured.why_unsure = lost == 0
                            ? "unfinished frames that were already slow could change the verdict"
                            : fmt::format(
                                  "up to {} frames are missing (loss: {}), which could change the "
                                  "verdict; record fewer functions, with --enable",
                                  FormatCount(lost), reasons);
  if (lost == 0 && missing != 0) {
    measured.why_unsure = fmt::format(
        "the thread's states are missing in {} frames, which could change the verdict; use the "
        "wall "
        "clock, or record with a larger --budget",
        FormatCount(missing));
  }

  // With fewer, the percentile is simply the slowest.
  const int64_t fewest =
      percent < 100 ? std::llround(std::ceil((100 / (100 - percent)) - 1e-6)) : 1;
  if (measured.frames < fewest && measured.refusal.empty()) {
    measured.refusal =
        fmt::format("a P{} needs at least {} {}, and this has {}; record longer", percent,
                    FormatCount(fewest), subject.Describe(), measured.frames);
  } else if (losses.is_unknown) {
    measured.refusal = fmt::format("an unknown number of {} is missing (loss: {}); record again",
                                   subject.Describe(), reasons);
  }
  if (connection.QueryInt("SELECT is_excerpt FROM capture") != 0) {
    measured.refusal =
        "this is an excerpt, which says nothing of the rest of the run; record a whole run, "
        "without --keep-last or --save-over";
  }
  return measured;
}

// The very slowest frames are more often the machine's doing, so they stay out if they can.
TailProfile ProfileTail(const Connection& connection, const Series& series, double percent,
                        int64_t zones) {
  constexpr double kWidestBand = 10;
  constexpr size_t kFewest = 3;
  Profiler profiler(connection, series.clock);
  const std::vector<Sample> band = series.Between(
      percent, percent + std::min(kWidestBand, (100 - percent) / 2), percent < 100 ? kFewest : 1);
  const std::vector<uint32_t> others = OtherThreads(connection, series.samples);
  const std::vector<Sample> spread = profiler.Thin(band, zones, others.size());
  return {.own = profiler.Of(profiler.Thin(band, zones)),
          .others = profiler.OfOthers(spread, others, GpuWindowsOf(connection, spread))};
}

}  // namespace hookline::db
