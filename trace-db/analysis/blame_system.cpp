#include "analysis/blame_system.h"

#include <algorithm>
#include <utility>

#include "analysis/clock.h"
#include "analysis/explainer.h"
#include "hookline/format/system_records.h"

namespace hookline::db {
namespace {

// Each wait and sample means decoding the zones around it, and this many give a steady mean.
constexpr size_t kMostSlowFrames = 400;
constexpr size_t kMostTypicalFrames = 100;
constexpr double kLeastShareOfCause = 0.1;

std::vector<core::Window> EvenSpread(std::span<const Sample> frames, size_t most) {
  std::vector<core::Window> windows(std::min(frames.size(), most));
  for (size_t i = 0; i < windows.size(); ++i) {
    windows[i] = frames[i * frames.size() / windows.size()].window();
  }
  std::ranges::sort(windows);
  return windows;
}

// The function that was running: the one that was called, or else what is inlined into `zone`.
const StackFrame& RunningIn(const StackFrames& frames, const std::string& zone) {
  size_t at = frames.size() - 1;
  while (at > 0 && frames[at]->is_inlined && frames[at - 1]->name != zone) --at;
  return *frames[at];
}

Cause::Kind KindOfWait(const StateRow& state) {
  if (state.activity == Activity::kRunnable) return Cause::Kind::kRunnable;
  return state.cause == "mutex" ? Cause::Kind::kLockWait : Cause::Kind::kBlocked;
}

std::optional<size_t> OwnCauseOf(const std::vector<Cause>& causes, const std::string& function) {
  const auto found = std::ranges::find_if(causes, [&](const Cause& cause) {
    return cause.IsWork() && cause.thread.empty() && cause.Function() == function;
  });
  return found != causes.end() ? std::optional(found - causes.begin()) : std::nullopt;
}

}  // namespace

SystemBlame::SystemBlame(const Connection& connection, Profiler& profiler,
                         std::span<const Sample> typical, std::span<const Sample> slow,
                         const std::vector<Cause>& causes)
    : connection_(connection),
      profiler_(profiler),
      states_(connection),
      samples_(connection),
      stacks_(connection),
      slow_frames_(std::min(slow.size(), kMostSlowFrames)) {
  for (const Cause& cause : causes) {
    waiters_.try_emplace(cause.Function(), waiter_names_.size());
    waiter_names_.push_back(cause.Function());
    waiter_paths_.try_emplace(cause.Function(), cause.path);
    unexplained_.try_emplace(cause.Function(), cause.extra_dur);
  }
  Gather(slow, &core::BeforeAfter::after);
  if (!groups_.empty() || !sampled_.empty()) Gather(typical, &core::BeforeAfter::before);
}

void SystemBlame::Gather(std::span<const Sample> frames, double core::BeforeAfter::* side) {
  const bool is_slow = side == &core::BeforeAfter::after;
  const std::vector windows = EvenSpread(frames, is_slow ? kMostSlowFrames : kMostTypicalFrames);
  const double weight = 1 / static_cast<double>(windows.size());
  const SampleKind running("cpu");
  const SampleKind faults(format::kPageFaultEvent);
  for (const core::Window& window : windows) {
    const auto waiter_at = [&](int64_t ts) -> const std::string* {
      const std::optional<size_t> waiter = WaiterAt(profiler_, waiters_, window.thread_id, ts);
      return waiter ? &waiter_names_[*waiter] : nullptr;
    };
    states_.ForEach(window, [&](const StateRow& state) {
      if (state.activity == Activity::kRunning || !Counts(profiler_.clock(), state.activity))
        return;
      if (const std::string* waiter = waiter_at(state.middle_ts())) {
        groups_[{*waiter, KindOfWait(state), std::string(state.cause)}].Add(side, weight,
                                                                            state.part, 1);
      }
    });
    samples_.ForEach(window, faults, [&](const SampleRow& row) {
      if (const std::string* waiter = waiter_at(row.ts + row.dur)) {
        groups_[{*waiter, Cause::Kind::kPageFaults, ""}].Add(
            side, weight, window.Clip(row.ts, row.dur), row.count);
      }
    });
    samples_.ForEach(window, running, [&](const SampleRow& row) {
      const std::string* waiter = waiter_at(row.ts);
      if (waiter == nullptr) return;
      StackFrame frame = RunningIn(stacks_.FramesOf(row.stack_id), *waiter);
      frame.line = 0;
      // Without debug information, a zone that is inlined is sampled as the caller that holds it.
      const bool is_own = std::ranges::count(waiter_paths_[*waiter], frame.name) != 0;
      sampled_[*waiter][is_own ? "" : frame.Describe()].Add(side, weight, {.to_ts = row.dur}, 1);
    });
  }
}

std::string SystemBlame::SiteAt(const core::Window& window, const char* samples) {
  std::map<std::string, int64_t> sites;
  samples_.ForEach(window, SampleKind(samples), [&](const SampleRow& row) {
    if (row.stack_id != 0) sites[CallSiteOf(stacks_.FramesOf(row.stack_id)).Describe()] += row.dur;
  });
  const auto most = std::ranges::max_element(sites, {}, [](auto& site) { return site.second; });
  return most != sites.end() ? most->first : "";
}

void SystemBlame::Describe(Cause& cause, const core::Window& longest) {
  const bool is_faulting = cause.kind == Cause::Kind::kPageFaults;
  cause.site = SiteAt(longest, is_faulting ? format::kPageFaultEvent : format::kBlockedEvent);
  if (is_faulting) return;
  // Whoever ends the wait for a mutex has just released it.
  const std::optional<int64_t> waker = connection_.QueryInt(
      "SELECT waker_thread_id FROM thread_state WHERE thread_id = ? AND ts = ?", longest.thread_id,
      longest.to_ts);
  if (!waker) return;
  const core::Window meanwhile = {static_cast<uint32_t>(*waker), longest.from_ts, longest.to_ts};
  cause.holder =
      DescribeHolder(connection_, profiler_, meanwhile, [&] { return SiteAt(meanwhile, "wall"); });
}

void SystemBlame::Move(std::vector<Cause>& causes, bool certain) {
  std::vector<std::pair<Key, WaitGroup>> ranking(groups_.begin(), groups_.end());
  std::ranges::sort(ranking, std::greater(), [](auto& each) { return each.second.dur.change(); });
  // The scheduler takes the core from whatever is running, so those waits make one cause.
  Cause runnable = {{.kind = Cause::Kind::kRunnable}};
  std::map<std::string, double> rivals;
  // A waiter's rivals are weighed together, since a busy machine has many small ones.
  std::map<std::string, double> runnable_durs;
  for (const auto& [key, group] : ranking) {
    const auto& [waiter, kind, rival] = key;
    if (kind != Cause::Kind::kRunnable) continue;
    runnable_durs[waiter] += group.dur.change();
    runnable.dur = {runnable.dur.before + group.dur.before, runnable.dur.after + group.dur.after};
    rivals[rival] += group.dur.change();
  }
  for (const auto& [key, group] : ranking) {
    const auto& [waiter, kind, blocked_in] = key;
    const std::optional<size_t> own = OwnCauseOf(causes, waiter);
    if (!own || certain == (kind == Cause::Kind::kBlocked)) continue;
    // What others have moved from this function was waiting, and is not to be moved twice.
    double& unexplained = unexplained_[waiter];
    const bool may_be_moved = kind == Cause::Kind::kBlocked || kind == Cause::Kind::kLockWait;
    const double taken =
        may_be_moved ? std::min(unexplained - causes[*own].extra_dur, group.dur.change()) : 0;
    const bool is_runnable = kind == Cause::Kind::kRunnable;
    const double wait_dur =
        is_runnable ? std::exchange(runnable_durs[waiter], 0) : group.dur.change();
    const double moved_dur = std::min(wait_dur - taken, causes[*own].extra_dur);
    unexplained -= std::max(taken, 0.0);
    if (moved_dur <= kLeastShareOfCause * causes[*own].extra_dur) continue;
    unexplained -= moved_dur;
    causes[*own].GiveUp(moved_dur);
    if (is_runnable) {
      runnable.extra_dur += moved_dur;
      continue;
    }
    Cause cause = {
        {.kind = kind, .path = causes[*own].path, .dur = group.dur, .calls = group.count}};
    cause.extra_dur = moved_dur;
    cause.blocked_in = blocked_in;
    Describe(cause, group.longest);
    causes.push_back(std::move(cause));
  }
  if (runnable.extra_dur == 0) return;
  runnable.holder =
      std::ranges::max_element(rivals, {}, [](auto& each) { return each.second; })->first;
  causes.push_back(std::move(runnable));
}

void SystemBlame::BlameCertain(std::vector<Cause>& causes) { Move(causes, /*certain=*/true); }

void SystemBlame::BlameBlocked(std::vector<Cause>& causes) { Move(causes, /*certain=*/false); }

void SystemBlame::NameSampled(std::vector<Cause>& causes) {
  for (const auto& [waiter, functions] : sampled_) {
    const std::optional<size_t> own = OwnCauseOf(causes, waiter);
    if (!own || !causes[*own].mostly_in.empty()) continue;
    const auto& [name, most] = *std::ranges::max_element(
        functions, {}, [](auto& each) { return each.second.dur.change(); });
    // One sample is chance.
    const double samples = most.count.after * static_cast<double>(slow_frames_);
    if (samples > 1.5 && 2 * most.dur.change() > causes[*own].extra_dur)
      causes[*own].mostly_in = name;
  }
}

}  // namespace hookline::db
