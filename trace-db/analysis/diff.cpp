#include "hookline/db/diff.h"

#include <algorithm>
#include <array>

#include "analysis/concurrently.h"
#include "analysis/frame_source.h"
#include "analysis/gpu_frames.h"
#include "analysis/profiler.h"
#include "hookline/core/percentile.h"
#include "hookline/db/scope.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

struct Side {
  std::vector<int64_t> durs;
  core::Profile own;
  core::Profile others;
  core::Profile queues;
  GpuBounds bounds;
};

Side ReadSide(const Database& database, const Series& series, double from_percent) {
  using Edges = core::WindowProfiler::Edges;
  Profiler profiler(database.connection(), series.clock);
  if (series.samples.empty()) return {.own = profiler.Of(WindowsOf(database, {}), 1, Edges::kClip)};

  const std::vector<Sample> samples = series.Between(from_percent, 100);
  // For all frames, one window takes in what other threads do between them too.
  std::vector<core::Window> spans = {
      {0, series.samples.front().ts, series.samples.back().end_ts()}};
  if (from_percent > 0) {
    spans.clear();
    for (const Sample& sample : samples) spans.push_back({0, sample.ts, sample.end_ts()});
  }
  const auto profile_of = [&](const std::vector<uint32_t>& threads) {
    std::vector<core::Window> windows;
    for (const uint32_t id : threads) {
      for (const core::Window& span : spans) windows.push_back({id, span.from_ts, span.to_ts});
    }
    return profiler.Of(std::move(windows), std::ssize(samples), Edges::kClip);
  };
  // Frames on the GPU have their queue as their own thread.
  std::vector<uint32_t> queues = GpuQueues(database.connection());
  std::erase(queues, samples.front().thread_id);
  return {.durs = series.Durations(),
          .own = profiler.Of(samples),
          .others = profile_of(OtherThreads(database.connection(), series.samples)),
          .queues = profile_of(queues),
          .bounds = BoundsOf(database.connection(), samples)};
}

}  // namespace

Difference Diff(const Database& before, const Database& after, const Subject& subject,
                double from_percent) {
  const std::array locks = {ReadLock(before.connection()), ReadLock(after.connection())};
  const std::array databases = {&before, &after};
  const std::array series = {ReadSeries(before.connection(), subject),
                             ReadSeries(after.connection(), subject)};
  const bool needs_frames = subject != Subject() || from_percent > 0 ||
                            series[0].samples.empty() != series[1].samples.empty();
  for (size_t i = 0; needs_frames && i < series.size(); ++i) {
    if (series[i].samples.empty()) {
      Fail("{}: {}", databases[i]->connection().shown_path(), series[i].why_none);
    }
  }
  if (!series[0].samples.empty()) {
    const std::string why =
        WhyUnlike(before.connection().shown_path(), FrameSourceOf(before.connection(), subject),
                  after.connection().shown_path(), FrameSourceOf(after.connection(), subject));
    if (!why.empty()) throw Error(why);
  }
  Side a;
  Side b;
  const auto read_before = [&] { a = ReadSide(before, series[0], from_percent); };
  const auto read_after = [&] { b = ReadSide(after, series[1], from_percent); };
  if (&before != &after) {
    RunConcurrently(read_before, read_after);
  } else {  // One connection may not be used by two threads.
    read_before();
    read_after();
  }

  const core::Comparison own({&a.own, 1}, {&b.own, 1});
  Difference difference = {
      .frames_before = std::ssize(a.durs),
      .frames_after = std::ssize(b.durs),
      .folded_functions = static_cast<int64_t>(own.folded_functions()),
      .functions = own.Changes(),
      .other_threads = core::Comparison({&a.others, 1}, {&b.others, 1}).Changes(),
      .gpu_queues = core::Comparison({&a.queues, 1}, {&b.queues, 1}).Changes(),
      .gpu_before = a.bounds,
      .gpu_after = b.bounds};
  for (std::vector<core::FunctionChange>* changes :
       {&difference.functions, &difference.other_threads, &difference.gpu_queues}) {
    for (core::FunctionChange& change : *changes) {
      if (change.name.empty()) change.name = kOutsideZones;
    }
  }
  for (const double percent : {50.0, 90.0, 99.0, 99.9, 100.0}) {
    if (a.durs.empty()) break;
    difference.percentiles.push_back(
        {percent, core::Percentile(a.durs, percent), core::Percentile(b.durs, percent)});
  }
  return difference;
}

}  // namespace hookline::db
