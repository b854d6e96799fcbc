#include "analysis/profiler.h"

#include <algorithm>

namespace hookline::db {

Profiler::Profiler(const Connection& connection)
    : connection_(connection), reader_(connection), names_(connection) {
  Statement capture(connection, R"(
    SELECT zone_cost_ps, zones, (SELECT count(*) FROM zone_chunk),
           (SELECT total(last_ts - first_ts) FROM zone_chunk)
    FROM capture)");
  capture.Step();
  zone_cost_ps_ = capture.Int(0);
  zone_count_ = capture.Int(1);
  const auto zones_per = [this](int64_t count) {
    return static_cast<double>(zone_count_) / static_cast<double>(std::max<int64_t>(count, 1));
  };
  zones_per_chunk_ = zones_per(capture.Int(2));
  zones_per_ns_ = zones_per(capture.Int(3));

  // A process that is gone switches nothing on again, so its spells end with it.
  Statement row(connection, R"(
    WITH ended AS MATERIALIZED (SELECT process_id, max(end_ts) AS end_ts FROM thread GROUP BY 1)
    SELECT function_id, ts, coalesce(next_ts, end_ts, 0)
    FROM (SELECT *, lead(ts) OVER (PARTITION BY function_id, process_id ORDER BY rowid) AS next_ts
          FROM function_switch WHERE function_id IN (SELECT id FROM function WHERE was_off))
         LEFT JOIN ended USING (process_id)
    WHERE NOT enabled)");
  while (row.Step())
    off_spells_.push_back({static_cast<uint32_t>(row.Int(0)), row.Int(1), row.Int(2)});
}

std::vector<Sample> Profiler::Thin(std::span<const Sample> samples, int64_t zones,
                                   size_t threads) const {
  constexpr double kFewest = 3;
  constexpr double kZonesWorthOneWindow = 100;
  const auto windows = static_cast<double>(samples.size() * threads);
  double cost = windows * zones_per_chunk_;
  for (const Sample& sample : samples) {
    cost += static_cast<double>(sample.dur) * zones_per_ns_ * static_cast<double>(threads);
  }
  // No chunk is read twice, so a small capture can be read whole.
  if (zone_count_ < zones) cost = std::min(cost, static_cast<double>(zone_count_));
  cost = std::max(cost, windows * kZonesWorthOneWindow);
  const auto count = static_cast<double>(samples.size());
  const auto kept = static_cast<size_t>(
      std::min(count, std::max(kFewest, count * static_cast<double>(zones) / std::max(cost, 1.0))));
  std::vector<Sample> spread(kept);
  for (size_t i = 0; i < kept; ++i)
    spread[i] = samples[((2 * i) + 1) * samples.size() / (2 * kept)];
  return spread;
}

core::Profile Profiler::Of(std::span<const Sample> samples) {
  std::vector<core::Window> windows(samples.size());
  std::ranges::transform(samples, windows.begin(), &Sample::window);
  core::Profile profile =
      Of(std::move(windows), std::ssize(samples), core::WindowProfiler::Edges::kInside);
  core::CallNode& root = profile.tree.front();
  uint64_t dur = 0;
  for (const Sample& sample : samples) dur += sample.dur;
  root.self_dur = static_cast<int64_t>(dur - root.total_dur);
  root.total_dur = static_cast<int64_t>(dur);
  return profile;
}

core::Profile Profiler::Of(std::vector<core::Window> windows, int64_t frames,
                           core::WindowProfiler::Edges edges) {
  core::Profile profile = {
      .selection = SelectionDuring(windows), .frames = frames, .zone_cost_ps = zone_cost_ps_};
  profile.tree = reader_.Profile(std::move(windows), edges);
  for (const core::CallNode& node : profile.tree) {
    if (node.function_id == core::kOtherPaths) continue;
    profile.names.try_emplace(node.function_id, names_(node.function_id));
  }
  return profile;
}

core::Profile Profiler::OfOthers(std::span<const Sample> samples,
                                 std::span<const uint32_t> threads) {
  std::vector<core::Window> windows;
  for (const uint32_t thread_id : threads) {
    for (const Sample& sample : samples)
      windows.push_back({thread_id, sample.ts, sample.ts + sample.dur});
  }
  return Of(std::move(windows), std::ssize(samples), core::WindowProfiler::Edges::kWholeCallsOnly);
}

std::unordered_set<std::string> Profiler::SelectionDuring(std::vector<core::Window> windows) const {
  // Each end becomes the latest so far, so that one search tells whether a spell meets any window.
  std::ranges::sort(windows, {}, &core::Window::from_ts);
  for (size_t i = 1; i < windows.size(); ++i) {
    windows[i].to_ts = std::max(windows[i].to_ts, windows[i - 1].to_ts);
  }
  std::unordered_set<uint32_t> off_ids;
  for (const OffSpell& spell : off_spells_) {
    const auto first = std::ranges::upper_bound(windows, spell.from_ts, {}, &core::Window::to_ts);
    if (first != windows.end() && first->from_ts < spell.to_ts) off_ids.insert(spell.function_id);
  }
  // Overloads share a name, which is on only if they all are.
  std::unordered_set<std::string> selection;
  std::vector<std::string> off_names;
  for (Statement row(connection_, "SELECT id, name FROM function"); row.Step();) {
    if (off_ids.contains(row.Int(0))) {
      off_names.push_back(row.Text(1));
    } else {
      selection.insert(row.Text(1));
    }
  }
  for (const std::string& name : off_names) selection.erase(name);
  return selection;
}

std::vector<uint32_t> Profiler::OtherThreads(std::span<const Sample> samples) const {
  std::unordered_set<uint32_t> own;
  for (const Sample& sample : samples) own.insert(sample.thread_id);
  std::vector<uint32_t> others;
  for (Statement row(connection_, "SELECT DISTINCT thread_id FROM zone_chunk"); row.Step();) {
    if (!own.contains(row.Int(0))) others.push_back(row.Int(0));
  }
  return others;
}

}  // namespace hookline::db
