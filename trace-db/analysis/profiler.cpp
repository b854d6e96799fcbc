#include "analysis/profiler.h"

#include <tsl/robin_set.h>

#include <algorithm>
#include <map>
#include <memory>

#include "analysis/clock.h"
#include "analysis/gpu_frames.h"
#include "hookline/support/error.h"
#include "probe_costs.h"

namespace hookline::db {
namespace {

// The functions that were on throughout some windows.
class Selection {
 public:
  Selection(const Connection& connection, std::shared_ptr<FunctionCatalog> catalog,
            std::vector<core::Window> windows)
      : catalog_(std::move(catalog)),
        windows_(std::move(windows)),
        select_functions_(connection,
                          fmt::format("SELECT {}, id, was_off FROM function WHERE name = ?",
                                      kFunctionKeyColumns)),
        select_switches_(connection, R"(
          SELECT process_id, ts, enabled FROM function_switch WHERE function_id = ? ORDER BY rowid)") {
    // Each end becomes the latest so far, so that one search tells whether a time meets any window.
    std::ranges::sort(windows_, {}, &core::Window::from_ts);
    for (size_t i = 1; i < windows_.size(); ++i) {
      windows_[i].to_ts = std::max(windows_[i].to_ts, windows_[i - 1].to_ts);
    }
    for (Statement row(connection, "SELECT process_id, max(end_ts) FROM thread GROUP BY 1");
         row.Step();) {
      process_ends_[row.Int(0)] = row.Int(1);
    }
  }

  bool Holds(const core::FunctionKey& key) {
    using Presence = FunctionCatalog::Presence;
    const Presence presence = catalog_->PresenceOf(key.name);
    if (presence == Presence::kAbsent) return false;
    if (presence == Presence::kAlwaysOn && !key.variant) return true;
    bool exists = false;
    bool was_off = false;
    for (Statement& row = select_functions_.Bind(key.name); row.Step();) {
      if (key.variant && key.variant != FunctionKeyOf(row).variant) continue;
      exists = true;
      was_off = was_off || (row.Int(4) != 0 && WasOff(row.Int(3)));
    }
    return exists && !was_off;
  }

 private:
  bool WasOff(int64_t function_id) {
    std::map<int64_t, int64_t> off_since;  // By process.
    bool was_off = false;
    for (Statement& row = select_switches_.Bind(function_id); row.Step();) {
      if (row.Int(2) == 0) {
        off_since.try_emplace(row.Int(0), row.Int(1));
      } else if (const auto spell = off_since.extract(row.Int(0))) {
        was_off = was_off || Meets(spell.mapped(), row.Int(1));
      }
    }
    return was_off || std::ranges::any_of(off_since, [this](const auto& spell) {
             return Meets(spell.second, process_ends_[spell.first]);
           });
  }

  [[nodiscard]] bool Meets(int64_t from_ts, int64_t to_ts) const {
    const auto first = std::ranges::upper_bound(windows_, from_ts, {}, &core::Window::to_ts);
    return first != windows_.end() && first->from_ts < to_ts;
  }

  std::shared_ptr<FunctionCatalog> catalog_;
  std::vector<core::Window> windows_;
  Statement select_functions_;
  Statement select_switches_;
  std::map<int64_t, int64_t> process_ends_;
};

}  // namespace

Profiler::Profiler(const Connection& connection, Clock clock, size_t most_paths)
    : connection_(connection),
      clock_(clock),
      most_paths_(most_paths),
      reader_(connection),
      names_(connection) {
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
  Pauses pauses(connection_, clock_);
  WindowReader::PausesIn pauses_in;
  if (clock_ != Clock::kWall) pauses_in = [&](const core::Window& each) { return pauses.In(each); };
  core::Profile profile =
      Of(std::move(windows), std::ssize(samples), core::WindowProfiler::Edges::kInside, pauses_in);
  core::CallNode& root = profile.tree.front();
  uint64_t dur = 0;
  for (const Sample& sample : samples) dur += sample.dur;
  root.self_dur = static_cast<int64_t>(dur - root.total_dur);
  root.total_dur = static_cast<int64_t>(dur);
  return profile;
}

core::Profile Profiler::Of(std::vector<core::Window> windows, int64_t frames,
                           core::WindowProfiler::Edges edges,
                           const WindowReader::PausesIn& pauses_in) {
  core::Profile profile = {
      .was_on = [selection = std::make_shared<Selection>(connection_, catalog_, windows)](
                    const core::FunctionKey& key) { return selection->Holds(key); },
      .frames = frames,
      .zone_cost_ps = zone_cost_ps_,
      .probe_costs_ns = ReadProbeCosts(connection_)};
  profile.tree = reader_.Profile(std::move(windows), edges, most_paths_, pauses_in);
  profile.functions = catalog_->KeysOf(profile.tree);
  return profile;
}

core::Profile Profiler::OfOthers(std::span<const Sample> samples, std::span<const uint32_t> threads,
                                 std::vector<core::Window> windows) {
  for (const uint32_t thread_id : threads) {
    for (const Sample& sample : samples) windows.push_back({thread_id, sample.ts, sample.end_ts()});
  }
  return Of(std::move(windows), std::ssize(samples), core::WindowProfiler::Edges::kWholeCallsOnly);
}

std::vector<uint32_t> OtherThreads(const Connection& connection, std::span<const Sample> samples) {
  tsl::robin_set<uint64_t, core::MixBits> own;
  for (const Sample& sample : samples) own.insert(sample.thread_id);
  for (const uint32_t queue : GpuQueues(connection)) own.insert(queue);
  std::vector<uint32_t> others;
  for (Statement row(connection, "SELECT DISTINCT thread_id FROM zone_chunk"); row.Step();) {
    if (!own.contains(row.Int(0))) others.push_back(row.Int(0));
  }
  return others;
}

}  // namespace hookline::db
