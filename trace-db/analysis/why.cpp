#include "hookline/db/why.h"

#include <algorithm>

#include "analysis/blame_system.h"
#include "analysis/clock.h"
#include "analysis/explainer.h"
#include "analysis/gpu_frames.h"
#include "analysis/scoped_frames.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

// About a fifth of a second for each group of frames.
constexpr int64_t kZonesToRead = 20'000'000;

constexpr size_t kMostPaths = 150'000;
constexpr size_t kMostTypical = 30'000;
constexpr size_t kMostIds = 5;

FrameGroup GroupOf(int64_t frames, const core::Profile& profile, GpuBounds gpu) {
  return {.frames = frames,
          .examined = profile.frames,
          .mean_dur = static_cast<double>(profile.tree.front().total_dur) /
                      static_cast<double>(profile.frames),
          .gpu = gpu};
}

// Also those of the warm-up, since they were asked for by name.
std::vector<Sample> FramesWithIds(const Database& database, const std::vector<Range>& ids,
                                  Clock clock) {
  std::vector<Sample> samples;
  for (const auto& [id, window] : FramesOf(database, {.frame_ids = ids})) {
    samples.push_back({.ts = window.from_ts,
                       .dur = window.to_ts - window.from_ts,
                       .zone_id = window.first_zone_id,
                       .frame_id = static_cast<uint32_t>(id),
                       .thread_id = window.thread_id});
  }
  if (!TimeBy(database.connection(), clock, samples).empty()) {
    FailWithoutStates(database.connection(), clock);
  }
  return samples;
}

}  // namespace

Explainer::Explainer(const Connection& connection, const Series::Band& typical,
                     std::vector<uint32_t> other_threads, int64_t zones, Clock clock)
    : connection_(connection),
      profiler_(connection, clock, kMostPaths),
      zones_(zones),
      typical_count_(typical.count),
      typical_(profiler_.Thin(typical.samples, zones)),
      typical_profile_(profiler_.Of(typical_)),
      other_threads_(std::move(other_threads)) {}

// With very few samples, the middle half would take in the slow one.
Explainer::Explainer(const Connection& connection, const Series& series, int64_t zones)
    : Explainer(connection,
                series.BandBetween(25, series.samples.size() < 8 ? 50 : 75, 1, kMostTypical),
                OtherThreads(connection, series.samples), zones, series.clock) {}

Explanation Explainer::Explain(std::span<const Sample> slow) {
  const std::vector<Sample> examined = profiler_.Thin(slow, zones_);
  const core::Profile profile = profiler_.Of(examined);
  const core::Comparison comparison({&typical_profile_, 1}, {&profile, 1});
  std::vector<Cause> causes;
  for (const core::PathCause& cause : comparison.Causes()) causes.push_back({cause});
  const double least_dur = causes.empty() ? 0 : causes.front().extra_dur / 1000;
  const auto rank = [&] {
    std::erase_if(causes, [&](const Cause& cause) { return cause.extra_dur < least_dur; });
    std::ranges::sort(causes, std::greater(), &Cause::extra_dur);
  };
  SystemBlame system(connection_, profiler_, typical_, examined, causes);
  const bool counts_waits = Counts(profiler_.clock(), Activity::kBlocked);
  if (counts_waits) {
    BlameWaits(examined, causes);
    BlameGpu(examined, causes);
  }
  system.BlameCertain(causes);
  rank();
  // Other threads work on while this one lacks a core, which would pass for its waiting on them.
  const bool has_waited =
      profiler_.clock() == Clock::kWall ||
      (counts_waits && MeanDurOf(connection_, Activity::kBlocked, examined) > 100 * least_dur);
  if (has_waited) BlameOtherThreads(examined, causes);
  system.BlameBlocked(causes);
  system.NameSampled(causes);
  rank();
  return {.slow = GroupOf(std::ssize(slow), profile, BoundsOf(connection_, examined)),
          .typical = GroupOf(typical_count_, typical_profile_, BoundsOf(connection_, typical_)),
          .folded_functions = static_cast<int64_t>(comparison.folded_functions()),
          .causes = std::move(causes)};
}

std::span<const Cause> Explanation::LeadingCauses() const {
  if (causes.empty() || extra_dur() <= 0) return {};
  return {causes.begin(),
          std::find_if(causes.begin() + 1, causes.end(),
                       [this](const Cause& cause) { return ShareOf(cause) < 0.01; })};
}

Explanation Why(const Database& database, const WhyQuestion& question) {
  if (const bool in_range = question.percentile > 50 && question.percentile <= 100; !in_range) {
    Fail("slow frames begin at a percentile above 50 and up to 100, and not at {}",
         question.percentile);
  }
  if (!question.frame_ids.empty() && !question.subject.function.empty()) {
    Fail("frame ids choose frames, and not the calls of a function");
  }
  const ReadLock lock(database.connection());
  const Series series = ReadSeries(database.connection(), question.subject);
  const std::string& path = database.connection().shown_path();
  if (series.samples.empty()) Fail("{}: {}", path, series.why_none);
  if (series.samples.size() < 2) {
    Fail("{} has only one of the {}, and so nothing to compare it with; try `hookline profile`",
         path, question.subject.Describe());
  }
  // The percentile's own frame is left out if there are slower: with 1% of spikes, it is none.
  std::vector<Sample> slow = question.frame_ids.empty()
                                 ? series.Between(question.percentile, 100)
                                 : FramesWithIds(database, question.frame_ids, series.clock);
  if (question.frame_ids.empty() && slow.size() > 1) slow.erase(slow.begin());
  Explanation why = Explainer(database.connection(), series, kZonesToRead).Explain(slow);
  for (auto each = slow.rbegin(); question.frame_ids.empty() && each != slow.rend(); ++each) {
    if (each->frame_id != 0) why.slowest_ids.push_back(each->frame_id);
    if (why.slowest_ids.size() == kMostIds) break;
  }
  return why;
}

}  // namespace hookline::db
