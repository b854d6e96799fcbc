// How time splits into running, runnable and blocked.
#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "analysis/functions.h"
#include "analysis/scoped_frames.h"
#include "analysis/states.h"
#include "analysis/views.h"
#include "hookline/core/id_map.h"
#include "hookline/support/error.h"
#include "zone/window_reader.h"

namespace hookline::db {
namespace {

class Split {
 public:
  void Add(const StateRow& state) { durs_.at(static_cast<size_t>(state.activity)) += state.dur(); }
  [[nodiscard]] int64_t running() const { return durs_[0]; }
  [[nodiscard]] int64_t runnable() const { return durs_[1]; }
  [[nodiscard]] int64_t blocked() const { return durs_[2]; }

 private:
  std::array<int64_t, 3> durs_{};
};

StateReader ReaderOfStates(const Connection& connection) {
  if (!connection.QueryInt("SELECT 1 FROM thread_state LIMIT 1")) {
    Fail("{} has no thread states: the scheduler was off or not permitted",
         connection.shown_path());
  }
  return StateReader(connection);
}

void ForEachState(const Database& database, const Scope& scope,
                  const std::function<void(const StateRow&)>& visit) {
  StateReader reader = ReaderOfStates(database.connection());
  for (const core::Window& window : WindowsOf(database, scope)) reader.ForEach(window, visit);
}

}  // namespace

Table ThreadsView(const Database& database, const ViewRequest& request) {
  struct Totals {
    Split split;
    int64_t runs = 0;
    int64_t migrations = 0;
    int64_t cpu = 0;
    int64_t ran_until_ts = -1;
  };
  std::map<uint32_t, Totals> threads;
  ForEachState(database, request.scope, [&](const StateRow& state) {
    Totals& totals = threads[state.part.thread_id];
    totals.split.Add(state);
    if (state.activity != Activity::kRunning) return;
    if (std::exchange(totals.cpu, state.cpu) != state.cpu && totals.runs > 0) ++totals.migrations;
    if (std::exchange(totals.ran_until_ts, state.part.to_ts) != state.part.from_ts) ++totals.runs;
  });
  std::vector<Row> rows;
  rows.reserve(threads.size());
  for (const auto& [id, totals] : threads) {
    const Split& split = totals.split;
    rows.push_back({split.running(), split.runnable(), split.blocked(), totals.runs,
                    totals.migrations, ThreadLabel(database.connection(), id)});
  }
  return TableOfLargest(
      {"running_dur", "runnable_dur", "blocked_dur", "runs", "migrations", "thread"},
      std::move(rows), request.top);
}

// A thread that does not run enters and leaves no zone, so one look at its stack serves a state.
Table StatesView(const Database& database, const ViewRequest& request) {
  struct Function {
    Split split;
    int64_t last_state = 0;  // So that recursion counts once.
  };
  core::IdMap<Function> functions;
  int64_t state_count = 0;
  WindowReader zones(database.connection());
  StateReader reader = ReaderOfStates(database.connection());
  std::vector<core::Window> gaps;
  for (const core::Window& window : WindowsOf(database, request.scope)) {
    gaps.push_back(window);
    reader.ForEach(window, [&](const StateRow& state) {
      gaps.back().to_ts = state.part.from_ts;
      if (gaps.back().to_ts <= gaps.back().from_ts) gaps.pop_back();
      gaps.push_back({window.thread_id, state.part.to_ts, window.to_ts});
      if (state.activity == Activity::kRunning) return;
      ++state_count;
      for (const core::OpenCall& call : zones.OpenAt(window.thread_id, state.middle_ts())) {
        Function& function = functions[call.function_id];
        if (std::exchange(function.last_state, state_count) != state_count)
          function.split.Add(state);
      }
    });
    if (gaps.back().to_ts <= gaps.back().from_ts) gaps.pop_back();
  }
  core::IdMap<int64_t> unknown_durs;
  for (const core::FunctionTotals& totals :
       core::Flatten(zones.Profile(std::move(gaps), core::WindowProfiler::Edges::kClip))) {
    unknown_durs[totals.function_id] = totals.total_dur;
  }
  const auto is_wanted = FunctionTest(database, request);
  FunctionNames names(database.connection());
  std::vector<Row> rows;
  for (const core::FunctionTotals& totals : TotalsOf(database, request.scope)) {
    if (!is_wanted(totals.function_id)) continue;
    const Split& split = functions[totals.function_id].split;
    const int64_t unknown_dur = unknown_durs[totals.function_id];
    rows.push_back(
        {totals.total_dur,
         std::max<int64_t>(0, totals.total_dur - split.runnable() - split.blocked() - unknown_dur),
         split.runnable(), split.blocked(), unknown_dur, names(totals.function_id)});
  }
  return TableOfLargest(
      {"total_dur", "running_dur", "runnable_dur", "blocked_dur", "unknown_dur", "name"},
      std::move(rows), request.top);
}

Table FrameStatesView(const Database& database, const ViewRequest& request) {
  StateReader reader = ReaderOfStates(database.connection());
  Scope scope = request.scope;
  if (!scope.from_ns && !scope.to_ns) {  // Then the others need not be read.
    scope.slowest_frames = std::min(scope.slowest_frames.value_or(request.top), request.top);
  }
  // One for each thread, all of the same time.
  const std::vector<core::Window> threads = WindowsOf(
      database, {.threads = scope.threads, .from_ns = scope.from_ns, .to_ns = scope.to_ns});
  std::vector<ScopedFrame> frames = FramesOf(database, scope);
  std::erase_if(frames, [&threads](const ScopedFrame& frame) {
    return threads.empty() || !InScope(threads, threads.front().thread_id, frame.window.from_ts);
  });
  KeepSlowest(frames, request.top);
  std::vector<Row> rows;
  for (const auto& [id, window] : frames) {
    Split split;
    for (const core::Window& thread : scope.threads.empty() ? std::vector{window} : threads) {
      reader.ForEach({thread.thread_id, window.from_ts, window.to_ts},
                     [&](const StateRow& state) { split.Add(state); });
    }
    rows.push_back(
        {window.to_ts - window.from_ts, split.running(), split.runnable(), split.blocked(), id});
  }
  return TableOfLargest({"frame_dur", "running_dur", "runnable_dur", "blocked_dur", "frame_id"},
                        std::move(rows), request.top);
}

Table WaitsView(const Database& database, const ViewRequest& request) {
  struct Totals {
    int64_t dur = 0;
    int64_t count = 0;
    int64_t longest = 0;
  };
  std::map<std::tuple<uint32_t, Activity, std::string>, Totals, std::less<>> waits;
  ForEachState(database, request.scope, [&](const StateRow& state) {
    if (state.activity == Activity::kRunning) return;
    const std::tuple key = {state.part.thread_id, state.activity, state.cause};
    const auto known = waits.find(key);
    Totals& totals = (known != waits.end() ? known : waits.emplace(key, Totals()).first)->second;
    totals = {totals.dur + state.dur(), totals.count + 1, std::max(totals.longest, state.dur())};
  });
  std::vector<Row> rows;
  std::map<uint32_t, std::string> labels;
  for (const auto& [key, totals] : waits) {
    const auto& [thread_id, activity, cause] = key;
    if (!labels.contains(thread_id))
      labels[thread_id] = ThreadLabel(database.connection(), thread_id);
    rows.push_back({totals.dur, totals.count, totals.longest,
                    activity == Activity::kRunnable ? "runnable" : "blocked",
                    cause.empty() ? Value() : Value(cause), labels[thread_id]});
  }
  return TableOfLargest({"total_dur", "waits", "max_dur", "state", "cause", "thread"},
                        std::move(rows), request.top);
}

}  // namespace hookline::db
