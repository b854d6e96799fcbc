// Every other thread's time grows with the frame's length, whether it works or idles. What the
// frame waited for is what began in it, ended while its own thread was in the slow call, and was
// more than that thread does in any such stretch of time.
#include <algorithm>
#include <map>

#include "analysis/explainer.h"
#include "analysis/functions.h"
#include "analysis/recorded_dur.h"

namespace hookline::db {
namespace {

constexpr size_t kMostWaiters = 2;
constexpr size_t kMostCandidates = 4;
constexpr double kLeastShareOfWait = 0.3;
constexpr double kSteadyGrowth = 1.15;

void ForEachCall(WindowReader& reader, const core::Window& window, const std::vector<uint32_t>& ids,
                 auto visit) {
  reader.ForEachRun(window, [&](const core::ZoneColumns& zones, size_t first, size_t end) {
    for (size_t row = first; row < end; ++row) {
      if (std::ranges::count(ids, zones.function_id[row]) != 0)
        visit(zones.ts[row], zones.dur[row]);
    }
  });
}

}  // namespace

bool Explainer::IsSteady(std::span<const Sample> slow, const core::PathCause& work,
                         double frame_dur) {
  Statement usual = connection_.Query(R"(
    SELECT total(total_dur), total(self_dur), total(calls)
    FROM function_stats WHERE function_id IN (SELECT id FROM function WHERE name = ?))",
                                      work.path.back());
  usual.Step();
  const auto dur = static_cast<double>(usual.Int(work.kind == Cause::Kind::kSlowerCalls ? 1 : 0));
  if (work.dur.after / work.calls.after > 2 * dur / static_cast<double>(usual.Int(2))) return false;
  if (work.dur.after / frame_dur <=
      kSteadyGrowth * dur / static_cast<double>(RecordedDur(connection_))) {
    return true;
  }
  // A thread may be busy for only a part of the capture, so the time just before counts too.
  const std::vector<uint32_t> ids = FunctionsNamed(connection_, work.path.back());
  core::BeforeAfter busy_dur;
  for (const uint32_t thread_id : other_threads_) {
    for (const Sample& sample : slow) {
      ForEachCall(
          profiler_.reader(), {thread_id, (2 * sample.ts) - sample.end_ts(), sample.end_ts()}, ids,
          [&](int64_t ts, int64_t call_dur) {
            (ts < sample.ts ? busy_dur.before : busy_dur.after) += static_cast<double>(call_dur);
          });
    }
  }
  return busy_dur.after <= kSteadyGrowth * busy_dur.before;
}

std::optional<uint32_t> Explainer::ThreadAwaited(std::span<const Sample> slow,
                                                 const std::string& waiter,
                                                 const std::string& work) {
  const std::vector<uint32_t> waiter_ids = FunctionsNamed(connection_, waiter);
  const std::vector<uint32_t> work_ids = FunctionsNamed(connection_, work);
  std::map<uint32_t, int64_t> awaited_durs;  // By thread.
  int64_t balance = 0;
  for (const Sample& sample : slow) {
    std::map<int64_t, int64_t> waits;  // The start of each, by its end.
    ForEachCall(profiler_.reader(), sample.window(), waiter_ids,
                [&](int64_t ts, int64_t dur) { waits.try_emplace(ts + dur, ts); });
    if (waits.empty()) waits[sample.end_ts()] = sample.ts;  // It encloses the frame.
    for (const uint32_t thread_id : other_threads_) {
      ForEachCall(profiler_.reader(), {thread_id, sample.ts, sample.end_ts()}, work_ids,
                  [&](int64_t ts, int64_t dur) {
                    if (ts + dur > sample.end_ts()) return;
                    const auto wait = waits.lower_bound(ts + dur);
                    const bool awaited = wait != waits.end() && wait->second < ts + dur;
                    if (awaited) awaited_durs[thread_id] += dur;
                    balance += awaited ? 2 * dur : -dur;
                  });
    }
  }
  if (balance <= 0) return std::nullopt;
  return std::ranges::max_element(awaited_durs, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

void Explainer::BlameOtherThreads(std::span<const Sample> all_slow, std::vector<Cause>& causes) {
  if (other_threads_.empty() || causes.empty()) return;
  const size_t threads = other_threads_.size();
  if (!typical_others_)
    typical_others_ =
        profiler_.OfOthers(profiler_.Thin(typical_, zones_ / 2, threads), other_threads_);
  const std::vector<Sample> slow = profiler_.Thin(all_slow, zones_ / 4, threads);
  const core::Profile profile = profiler_.OfOthers(slow, other_threads_);
  double frame_dur = 0;
  for (const Sample& sample : slow) frame_dur += static_cast<double>(sample.dur);
  frame_dur /= static_cast<double>(slow.size());

  std::vector<core::PathCause> candidates;
  for (core::PathCause& work : core::Comparison({&*typical_others_, 1}, {&profile, 1}).Causes()) {
    if (candidates.size() == kMostCandidates || 20 * work.extra_dur < causes.front().extra_dur)
      break;
    if (!work.path.empty() && work.calls.after > 0 && !IsSteady(slow, work, frame_dur)) {
      candidates.push_back(std::move(work));
    }
  }

  for (size_t i = 0, count = std::min(kMostWaiters, causes.size()); i < count; ++i) {
    if (!causes[i].thread.empty() || !causes[i].IsWork()) continue;
    const std::string waiter = causes[i].Function();
    std::vector<Cause> awaited;
    double awaited_dur = 0;
    for (const core::PathCause& work : candidates) {
      const std::optional<uint32_t> thread_id = ThreadAwaited(slow, waiter, work.path.back());
      if (!thread_id) continue;
      awaited.push_back({work, ThreadLabel(connection_, *thread_id), waiter});
      awaited_dur += work.extra_dur;
    }
    if (awaited_dur <= kLeastShareOfWait * causes[i].extra_dur) continue;
    const double moved_dur = std::min(awaited_dur, causes[i].extra_dur);
    causes[i].GiveUp(moved_dur);
    for (Cause& cause : awaited) {
      cause.extra_dur *= moved_dur / awaited_dur;
      std::erase_if(candidates,
                    [&](const core::PathCause& work) { return work.path == cause.path; });
      causes.push_back(std::move(cause));
    }
  }
}

}  // namespace hookline::db
