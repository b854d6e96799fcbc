// The time that frames waited in Vulkan while a queue was running belongs to what grew on the GPU.
// That is judged by what ran during the frames, which may have been submitted frames earlier.
#include <algorithm>
#include <map>

#include "analysis/explainer.h"
#include "analysis/gpu_frames.h"

namespace hookline::db {

void Explainer::BlameGpu(std::span<const Sample> slow, std::vector<Cause>& causes) {
  const std::vector<uint32_t> queues = GpuQueues(connection_);
  if (queues.empty()) return;
  std::map<std::string, size_t> by_function;
  for (size_t i = 0; i < causes.size(); ++i) {
    if (causes[i].IsWork()) by_function.try_emplace(causes[i].Function(), i);
  }

  std::map<size_t, core::BeforeAfter> waits;  // By waiter.
  Statement row(connection_, R"(
    SELECT ts + dur / 2, min(busy_dur, ?3 - ts) FROM gpu_wait
    WHERE thread_id = ?1 AND ts >= ?2 AND ts < ?3 AND busy_dur > 0)");
  const auto add = [&](std::span<const Sample> samples, double core::BeforeAfter::* side) {
    for (const Sample& sample : samples) {
      for (row.Bind(sample.thread_id, sample.ts, sample.end_ts()); row.Step();) {
        if (const auto waiter = WaiterAt(profiler_, by_function, sample.thread_id, row.Int(0)))
          waits[*waiter].*side += static_cast<double>(row.Int(1)) / samples.size();
      }
    }
  };
  add(slow, &core::BeforeAfter::after);
  add(typical_, &core::BeforeAfter::before);
  const auto movable = [&causes](const auto& wait) {
    return std::clamp(wait.second.change(), 0.0, std::max(causes[wait.first].extra_dur, 0.0));
  };
  double waited_dur = 0;
  for (const auto& wait : waits) waited_dur += movable(wait);
  if (waited_dur <= 0) return;
  const std::string waiter = causes[std::ranges::max_element(waits, {}, movable)->first].Function();

  std::vector<Cause> grown;
  double grown_dur = 0;
  for (const uint32_t queue : queues) {
    const auto profile_of = [&](std::span<const Sample> samples) {
      std::vector<core::Window> windows;
      for (const Sample& each : samples) windows.push_back({queue, each.ts, each.end_ts()});
      return profiler_.Of(windows, std::ssize(samples), core::WindowProfiler::Edges::kClip);
    };
    const core::Profile before = profile_of(typical_);
    const core::Profile after = profile_of(slow);
    for (const core::PathCause& work : core::Comparison({&before, 1}, {&after, 1}).Causes()) {
      if (work.path.empty()) continue;
      grown.push_back({work, ThreadLabel(connection_, queue), waiter});
      grown_dur += work.extra_dur;
    }
  }
  if (grown_dur <= 0) return;

  const double moved_dur = std::min(waited_dur, grown_dur);
  for (const auto& wait : waits) {
    const double share_dur = movable(wait) * moved_dur / waited_dur;
    causes[wait.first].GiveUp(share_dur);
  }
  for (Cause& cause : grown) {
    cause.extra_dur *= moved_dur / grown_dur;
    causes.push_back(std::move(cause));
  }
}

}  // namespace hookline::db
