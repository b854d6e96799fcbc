#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/explainer.h"

namespace hookline::db {
namespace {

struct Waits {
  core::BeforeAfter dur;
  core::BeforeAfter count;
  core::Window longest;  // In the slow frames.
  std::optional<int64_t> holder_thread_id;
};

void AddWaits(const Connection& connection, std::span<const Sample> samples,
              double core::BeforeAfter::* side, std::map<std::string, Waits>& locks) {
  Statement row(connection, R"(
    SELECT name, ts, min(ts + wait_dur, ?3), holder_thread_id FROM lock
    WHERE thread_id = ?1 AND ts >= ?2 AND ts < ?3 AND wait_dur > 0)");
  const double weight = 1 / static_cast<double>(samples.size());
  for (const Sample& sample : samples) {
    for (row.Bind(sample.thread_id, sample.ts, sample.ts + sample.dur); row.Step();) {
      Waits& waits = locks[row.Text(0)];
      const int64_t dur = row.Int(2) - row.Int(1);
      waits.dur.*side += weight * static_cast<double>(dur);
      waits.count.*side += weight;
      if (side == &core::BeforeAfter::after && dur > waits.longest.to_ts - waits.longest.from_ts) {
        waits.longest = {sample.thread_id, row.Int(1), row.Int(2)};
        waits.holder_thread_id = row.OptionalInt(3);
      }
    }
  }
}

}  // namespace

void Explainer::BlameLocks(std::span<const Sample> slow, std::vector<Cause>& causes) {
  std::map<std::string, Waits> locks;
  AddWaits(connection_, typical_, &core::BeforeAfter::before, locks);
  AddWaits(connection_, slow, &core::BeforeAfter::after, locks);
  for (const auto& [name, waits] : locks) {
    if (waits.dur.change() <= 0) continue;
    const int64_t middle_ts = std::midpoint(waits.longest.from_ts, waits.longest.to_ts);
    const auto stack_on = [&](uint32_t thread_id) {
      std::vector<std::string> stack;
      for (const core::OpenCall& call : profiler_.reader().OpenAt(thread_id, middle_ts)) {
        stack.push_back(profiler_.names()(call.function_id));
      }
      return stack;
    };
    // The time is in the innermost cause around the wait, or else outside every zone.
    std::vector<std::string> stack = stack_on(waits.longest.thread_id);
    stack.insert(stack.begin(), kOutsideZones);
    auto waiter = causes.end();
    for (; waiter == causes.end() && !stack.empty(); stack.pop_back()) {
      waiter = std::ranges::find_if(causes, [&](const Cause& cause) {
        return cause.lock.empty() && cause.Function() == stack.back();
      });
    }
    if (waiter == causes.end()) continue;

    Cause cause = {{.path = waiter->path, .dur = waits.dur, .calls = waits.count},
                   std::min(waits.dur.change(), waiter->extra_dur)};
    waiter->extra_dur -= cause.extra_dur;
    waiter->dur.after -= cause.extra_dur;
    cause.lock = name.empty() ? "(unnamed)" : name;
    if (waits.holder_thread_id) {
      cause.holder = ThreadName(*waits.holder_thread_id);
      stack = stack_on(*waits.holder_thread_id);
      if (!stack.empty()) cause.holder += " in " + stack.back();
    }
    causes.push_back(std::move(cause));
  }
}

}  // namespace hookline::db
