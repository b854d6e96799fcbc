#include "hookline/db/scope.h"

#include <algorithm>
#include <limits>
#include <set>

#include "analysis/samples.h"
#include "analysis/scoped_frames.h"
#include "hookline/db/summary.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "sqlite.h"
#include "zone/window_reader.h"

namespace hookline::db {
namespace {

constexpr int64_t kEndOfTime = std::numeric_limits<int64_t>::max();

std::set<uint32_t> ThreadsOf(const Connection& connection, const Scope& scope) {
  std::set<uint32_t> threads;
  const auto add = [&](std::string_view condition, std::string_view text) {
    bool found = false;
    for (Statement row =
             connection.Query(fmt::format("SELECT id FROM thread WHERE {}", condition), text);
         row.Step(); found = true) {
      threads.insert(row.Int(0));
    }
    return found;
  };
  if (scope.threads.empty()) add("name GLOB ?", "*");
  for (const std::string& text : scope.threads) {
    const std::string_view wanted = Trim(text);
    if (add("name = ?", text) || add("name = ?1 OR name GLOB ?1", wanted) ||
        add("tid = ?", wanted) || add("id = ?1 OR 'id:' || id = ?1", wanted)) {
      continue;
    }
    const std::vector<std::string> names =
        connection.QueryTexts("SELECT DISTINCT name FROM thread");
    const std::vector<std::string_view> views(names.begin(), names.end());
    const std::string near = SuggestNearNames(wanted, views);
    Fail("no thread matches '{}'{}", text, near.empty() ? "; the thread table lists them" : near);
  }
  return threads;
}

std::vector<core::Window> Merged(std::vector<core::Window> windows) {
  std::ranges::sort(windows);
  std::vector<core::Window> merged;
  for (const core::Window& window : windows) {
    if (merged.empty() || merged.back().thread_id != window.thread_id ||
        merged.back().to_ts < window.from_ts) {
      merged.push_back(window);
    }
    merged.back().to_ts = std::max(merged.back().to_ts, window.to_ts);
  }
  return merged;
}

core::CallTree StoredCallTree(const Connection& connection) {
  core::CallTree tree(1);
  for (Statement row(connection, R"(
         SELECT id, parent_id, function_id, calls, total_dur, self_dur FROM call_tree ORDER BY id)");
       row.Step();) {
    if (row.Int(0) != std::ssize(tree) || row.Int(1) < 0 || row.Int(1) >= row.Int(0)) {
      connection.FailDamaged();
    }
    tree.push_back({.parent = static_cast<uint32_t>(row.Int(1)),
                    .function_id = static_cast<uint32_t>(row.Int(2)),
                    .calls = row.Int(3),
                    .total_dur = row.Int(4),
                    .self_dur = row.Int(5)});
    if (tree.back().parent == 0) tree.front().total_dur += tree.back().total_dur;
  }
  return tree;
}

}  // namespace

void KeepSlowest(std::vector<ScopedFrame>& frames, int64_t count) {
  if (count >= std::ssize(frames)) return;
  const auto end = frames.begin() + std::max<int64_t>(count, 0);
  std::ranges::nth_element(frames, end, {}, [](const ScopedFrame& frame) {
    return std::pair(frame.window.from_ts - frame.window.to_ts, frame.id);
  });
  frames.erase(end, frames.end());
  std::ranges::sort(frames, {}, &ScopedFrame::id);
}

std::vector<ScopedFrame> FramesOf(const Database& database, const Scope& scope) {
  const Connection& connection = database.connection();
  const int64_t count = connection.QueryInt("SELECT max(id) FROM frame").value_or(0);
  if (count == 0) Fail("{} has no frames: {}", connection.shown_path(), WhyNoFrames(connection));
  std::vector<ScopedFrame> frames;
  Statement row(connection,
                "SELECT id, thread_id, ts, ts + dur, zone_id FROM frame WHERE id BETWEEN ? AND ?");
  Statement slowest(connection, R"(
    SELECT id, thread_id, ts, ts + dur, zone_id FROM frame WHERE +id >= ? AND NOT settling
    ORDER BY dur DESC, id LIMIT max(?, 0))");
  const auto read = [&frames](Statement& each) {
    while (each.Step()) {
      frames.push_back(
          {each.Int(0),
           {static_cast<uint32_t>(each.Int(1)), each.Int(2), each.Int(3), each.Int(4)}});
    }
  };
  // An excerpt's ids have gaps.
  const int64_t first_id =
      scope.last_frames
          ? 1 + connection
                    .QueryInt("SELECT id FROM frame ORDER BY id DESC LIMIT 1 OFFSET ?",
                              *scope.last_frames)
                    .value_or(0)
          : 1;
  if (scope.frame_ids.empty()) {
    read(scope.slowest_frames ? slowest.Bind(first_id, *scope.slowest_frames)
                              : row.Bind(first_id, count));
  }
  for (const Range& ids : scope.frame_ids) {
    if (ids.min > count) {
      Fail("there is no frame {}; {} has frames 1 to {}", ids.min, connection.shown_path(), count);
    }
    if (ids.min == ids.max && !row.Bind(ids.min, ids.max).Step()) {
      Fail("there is no frame {} in {}", ids.min, connection.shown_path());
    }
    read(row.Bind(std::max(ids.min, first_id), ids.max));
  }
  std::ranges::sort(frames, {}, &ScopedFrame::id);
  frames.erase(std::ranges::unique(frames, {}, &ScopedFrame::id).begin(), frames.end());
  if (scope.slowest_frames) KeepSlowest(frames, *scope.slowest_frames);
  if (frames.empty()) Fail("no frame meets all that was asked");
  return frames;
}

std::vector<core::Window> WindowsOf(const Database& database, const Scope& scope) {
  const Connection& connection = database.connection();
  const bool own_threads = scope.has_frames() && scope.threads.empty();
  std::vector<core::Window> spans;
  if (!scope.has_frames()) spans.push_back({.to_ts = kEndOfTime});
  for (ScopedFrame& frame :
       scope.has_frames() ? FramesOf(database, scope) : std::vector<ScopedFrame>()) {
    if (!own_threads) frame.window.thread_id = 0;
    frame.window.first_zone_id = 0;  // A scope is a matter of time alone.
    spans.push_back(frame.window);
  }

  const int64_t start_ts = connection.QueryInt("SELECT ts FROM capture").value_or(0);
  const int64_t dur = connection.QueryInt("SELECT dur FROM capture").value_or(0);
  if (scope.from_ns > dur) Fail("the capture lasts only {}", FormatDuration(dur));
  for (core::Window& span : spans) {
    if (scope.from_ns) span.from_ts = std::max(span.from_ts, start_ts + *scope.from_ns);
    if (scope.to_ns && *scope.to_ns <= dur)
      span.to_ts = std::min(span.to_ts, start_ts + *scope.to_ns);
  }
  std::erase_if(spans, [](const core::Window& span) { return span.from_ts >= span.to_ts; });
  if (spans.empty()) Fail("no time is left between that start and that end");
  spans = Merged(std::move(spans));
  if (own_threads) return spans;

  std::vector<core::Window> windows;
  for (const uint32_t thread_id : ThreadsOf(connection, scope)) {
    for (const core::Window& span : spans) windows.push_back({thread_id, span.from_ts, span.to_ts});
  }
  return windows;
}

bool InScope(const std::vector<core::Window>& windows, uint32_t thread_id, int64_t ts) {
  const auto next =
      std::ranges::upper_bound(windows, core::Window{thread_id, ts, kEndOfTime, kEndOfTime});
  return next != windows.begin() && std::prev(next)->thread_id == thread_id &&
         ts < std::prev(next)->to_ts;
}

core::CallTree CallTreeOf(const Database& database, const Scope& scope) {
  if (!scope.samples.empty()) return StackTreeOf(database.connection(), SamplesOf(database, scope));
  if (scope.is_whole()) return StoredCallTree(database.connection());
  return WindowReader(database.connection())
      .Profile(WindowsOf(database, scope), core::WindowProfiler::Edges::kClip);
}

}  // namespace hookline::db
