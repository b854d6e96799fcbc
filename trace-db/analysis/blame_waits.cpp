// The waits that a capture states outright: for a taken lock, and for the recorder.
#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/explainer.h"
#include "analysis/waits.h"

namespace hookline::db {
namespace {

// A stall has no name.
constexpr const char* kSelectWaitsSql = R"(
  SELECT iif(name = '', '(unnamed)', name), ts, min(ts + wait_dur, ?3), holder_thread_id FROM lock
  WHERE thread_id = ?1 AND ts >= ?2 AND ts < ?3 AND holder_thread_id IS NOT NULL AND wait_dur > 0
  UNION ALL
  SELECT '', ts, min(ts + dur, ?3), 0 FROM loss
  WHERE thread_id = ?1 AND ts >= ?2 AND ts < ?3 AND reason = 'stall' AND dur > 0)";

}  // namespace

std::optional<size_t> WaiterAt(Profiler& profiler, const std::map<std::string, size_t>& by_function,
                               uint32_t thread_id, int64_t ts) {
  std::vector<core::OpenCall> open = profiler.reader().OpenAt(thread_id, ts);
  for (;; open.pop_back()) {
    const auto waiter =
        by_function.find(open.empty() ? kOutsideZones : profiler.names()(open.back().function_id));
    if (waiter != by_function.end()) return waiter->second;
    if (open.empty()) return std::nullopt;
  }
}

std::string DescribeHolder(const Connection& connection, Profiler& profiler,
                           const core::Window& window,
                           const std::function<std::string()>& otherwise) {
  const uint32_t zone =
      profiler.reader().InnermostAt(window.thread_id, std::midpoint(window.from_ts, window.to_ts));
  std::string place = zone != 0 ? profiler.names()(zone) : "";
  if (zone == 0 && otherwise) place = otherwise();
  return ThreadLabel(connection, window.thread_id) + (place.empty() ? "" : " in " + place);
}

void Explainer::BlameWaits(std::span<const Sample> slow, std::vector<Cause>& causes) {
  std::map<std::string, size_t> by_function;
  for (size_t i = 0; i < causes.size(); ++i) by_function.try_emplace(causes[i].Function(), i);

  std::map<std::pair<std::string, size_t>, WaitGroup> groups;  // By lock and waiter.
  Statement row(connection_, kSelectWaitsSql);
  const auto add = [&](std::span<const Sample> samples, double core::BeforeAfter::* side) {
    const double weight = 1 / static_cast<double>(samples.size());
    std::vector<core::Window> windows(samples.size());
    std::ranges::transform(samples, windows.begin(), &Sample::window);
    std::ranges::sort(windows);
    for (const core::Window& window : windows) {
      for (row.Bind(window.thread_id, window.from_ts, window.to_ts); row.Step();) {
        // On the holder's thread.
        const core::Window wait = {static_cast<uint32_t>(row.Int(3)), row.Int(1), row.Int(2)};
        const std::optional<size_t> waiter = WaiterAt(profiler_, by_function, window.thread_id,
                                                      std::midpoint(wait.from_ts, wait.to_ts));
        if (waiter) groups[{row.Text(0), *waiter}].Add(side, weight, wait);
      }
    }
  };
  add(slow, &core::BeforeAfter::after);
  if (!groups.empty()) add(typical_, &core::BeforeAfter::before);

  Cause stalls = {{.kind = Cause::Kind::kStall, .paths = 0}};
  for (const auto& [key, waits] : groups) {
    const auto& [lock, waiter] = key;
    const double moved_dur = std::min(waits.dur.change(), causes[waiter].extra_dur);
    if (moved_dur <= 0) continue;
    causes[waiter].GiveUp(moved_dur);
    if (lock.empty()) {
      stalls.dur.after = stalls.extra_dur += moved_dur;
      continue;
    }
    Cause cause = {{.path = causes[waiter].path, .dur = waits.dur, .calls = waits.count}};
    cause.extra_dur = moved_dur;
    cause.kind = Cause::Kind::kLockWait;
    cause.lock = lock;
    cause.holder = DescribeHolder(connection_, profiler_, waits.longest);
    causes.push_back(std::move(cause));
  }
  if (stalls.extra_dur > 0) causes.push_back(stalls);
}

}  // namespace hookline::db
