#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analysis/profiler.h"
#include "analysis/series.h"
#include "hookline/db/why.h"

namespace hookline::db {

// The innermost cause around a wait has its time, or else the one outside every zone.
std::optional<size_t> WaiterAt(Profiler& profiler, const std::map<std::string, size_t>& by_function,
                               uint32_t thread_id, int64_t ts);

// Compares any of a series' samples with its typical ones.
class Explainer {
 public:
  // It reads about `zones` zones for each group of samples.
  Explainer(const Connection& connection, const Series& series, int64_t zones);

  Explainer(const Connection& connection, const Series::Band& typical,
            std::vector<uint32_t> other_threads, int64_t zones, Clock clock = Clock::kWall);

  Explanation Explain(std::span<const Sample> slow);

 private:
  // Each moves time from the frame's own causes, which only waited, to what they waited for.
  void BlameWaits(std::span<const Sample> slow, std::vector<Cause>& causes);
  void BlameGpu(std::span<const Sample> slow, std::vector<Cause>& causes);
  void BlameOtherThreads(std::span<const Sample> slow, std::vector<Cause>& causes);

  // The thread on which most of `work` ended inside a call of `waiter`, if most did.
  std::optional<uint32_t> ThreadAwaited(std::span<const Sample> slow, const std::string& waiter,
                                        const std::string& work);
  bool IsSteady(std::span<const Sample> slow, const core::PathCause& work, double frame_dur);

  const Connection& connection_;
  Profiler profiler_;
  int64_t zones_;
  int64_t typical_count_ = 0;
  std::vector<Sample> typical_;
  core::Profile typical_profile_;
  std::vector<uint32_t> other_threads_;
  std::optional<core::Profile> typical_others_;
};

}  // namespace hookline::db
