#include "memory/usage_watch.h"

#include <unistd.h>

#include <ctime>
#include <utility>

namespace hookline::recorder {
namespace {

constexpr int64_t kUsageEveryNs = 20'000'000;

std::optional<int64_t> ClockNs(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

}  // namespace

UsageWatch::UsageWatch(CaptureState& capture)
    : capture_(capture), start_ns_(NowNs()), polled_ns_(start_ns_), due_ns_(start_ns_) {}

std::optional<UsageWatch::Reading> UsageWatch::Read(pid_t pid) {
  // /proc counts CPU time only in hundredths of a second.
  clockid_t clock = 0;
  const auto cpu_ns = clock_getcpuclockid(pid, &clock) == 0 ? ClockNs(clock) : std::nullopt;
  const int64_t ts_ns = NowNs();
  const std::optional<ProcessStatus> status = StatusOf(pid);
  if (!cpu_ns || !status || status->has_ended) return std::nullopt;
  return Reading{.ts_ns = ts_ns,
                 .start_ticks = status->start_ticks,
                 .rss_bytes = status->resident_pages * getpagesize(),
                 .minor_faults = status->minor_faults,
                 .major_faults = status->major_faults,
                 .cpu_ns = *cpu_ns};
}

void UsageWatch::StartFromNow(pid_t pid) {
  if (const std::optional<Reading> reading = Read(pid)) last_[pid] = *reading;
}

void UsageWatch::Add(pid_t pid, const Reading& now) {
  Reading last = std::exchange(last_[pid], now);
  if (last.ts_ns == 0 || last.start_ticks != now.start_ticks) {
    // One that was found late began before the last round.
    last = {.ts_ns = std::clamp(now.ts_ns - now.cpu_ns, start_ns_, polled_ns_)};
  }
  const auto growth = [&](int64_t Reading::* count) {
    return std::max<int64_t>(0, now.*count - last.*count);
  };
  unwritten_.items.push_back({.process = capture_.roster.ProcessOf(pid),
                              .ts_ns = last.ts_ns,
                              .duration_ns = growth(&Reading::ts_ns),
                              .rss_bytes = now.rss_bytes,
                              .minor_faults = growth(&Reading::minor_faults),
                              .major_faults = growth(&Reading::major_faults),
                              .cpu_ns = growth(&Reading::cpu_ns)});
}

void UsageWatch::Poll() {
  // With many processes or threads the readings grow rarer, and keep to this share of a core.
  constexpr int64_t kRestPerWork = 200;
  const int64_t now_ns = NowNs();
  if (!capture_.options.usage || now_ns < due_ns_) return;
  const int64_t worked_ns = ClockNs(CLOCK_THREAD_CPUTIME_ID).value_or(0);
  const std::map<pid_t, format::ProcessId> known = capture_.roster.LivingProcesses();
  std::set<pid_t> pids = std::exchange(included_, {});
  for (const auto& [pid, process] : known) pids.insert(pid);
  for (const auto& [pid, reading] : last_) pids.insert(pid);
  for (const pid_t pid : pids) {
    if (const std::optional<Reading> reading = Read(pid)) {
      // Scopes go by threads, so a process needs one.
      if (!known.contains(pid)) capture_.roster.TrackOf(pid, pid);
      Add(pid, *reading);
    } else if (last_.erase(pid) != 0 && known.contains(pid)) {
      capture_.roster.NoteExit(known.at(pid), pid, now_ns);
      capture_.roster.NoteExit(pid, known.at(pid));
    }
  }
  polled_ns_ = now_ns;
  const int64_t work_ns = ClockNs(CLOCK_THREAD_CPUTIME_ID).value_or(0) - worked_ns;
  due_ns_ = now_ns + std::max(kUsageEveryNs, work_ns * kRestPerWork);
}

void UsageWatch::Flush() {
  if (!unwritten_.items.empty()) capture_.output.Write(std::exchange(unwritten_, {}));
}

}  // namespace hookline::recorder
