#include "probes/probed_threads.h"

#include <utility>

#include "system/proc.h"

namespace hookline::recorder {
namespace {

uint64_t TicksOf(const ProbeHit& hit, abi::Clock clock) {
  return clock == abi::Clock::kCounter ? hit.counter_ticks : hit.ts_ns;
}

}  // namespace

size_t ProbedThread::Feed(uint64_t until_ticks, abi::Clock clock, const TickScale& scale,
                          const std::function<Timeline&()>& timeline) {
  size_t count = 0;
  for (; !hits.empty() && TicksOf(hits.front(), clock) <= until_ticks; hits.pop_front(), ++count) {
    ProbeHit& hit = hits.front();
    hit.ts_ns = scale.ToNs(TicksOf(hit, clock));
    timeline().Take(hit);
  }
  is_unflushed |= count != 0;
  return count;
}

std::span<const abi::Event> ProbedThread::BeforeNextHit(std::span<const abi::Event> events,
                                                        abi::Clock clock) const {
  constexpr size_t kMostEvents = 256;
  if (hits.empty()) return events;
  size_t count = 1;
  while (count < std::min(events.size(), kMostEvents) && events[count].what != 0 &&
         events[count].ticks < TicksOf(hits.front(), clock)) {
    ++count;
  }
  return events.first(count);
}

void ProbedThreads::ReadClocks() {
  constexpr int64_t kBaselineNs = 200'000'000;
  now_ = ReadBoth(abi::Clock::kCounter);
  if (now_.ns - recent_.ns > kBaselineNs) earlier_ = std::exchange(recent_, now_);
}

// The hooks' scale is steered gently and may be off by microseconds, which is more than lies
// between a hook and the next probe. So their order is decided on the counter itself.
uint64_t ProbedThreads::CounterAt(int64_t ts_ns) const {
  const double ticks_per_ns = static_cast<double>(now_.ticks - earlier_.ticks) /
                              static_cast<double>(std::max<int64_t>(1, now_.ns - earlier_.ns));
  return now_.ticks + static_cast<int64_t>(static_cast<double>(ts_ns - now_.ns) * ticks_per_ns);
}

void ProbedThreads::Add(const probe_event& event, const ProbeSite& site) {
  NoteDropped(event.dropped, event.ts_ns);
  last_ns_ = event.ts_ns;
  const Key key = {capture_.roster.ProcessOf(event.pid), event.tid};
  if (site.entered == nullptr && !threads_.contains(key)) return;
  std::shared_ptr<ProbedThread>& thread = threads_[key];
  if (thread == nullptr) thread = std::make_shared<ProbedThread>();
  thread->pid = event.pid;

  // While one link takes over from another, both report the same hit.
  const ProbeHit hit = {event.ts_ns,           &site,    event.detail,
                        event.return_distance, event.sp, CounterAt(event.ts_ns)};
  const ProbeHit last = std::exchange(thread->last_hit, hit);
  const bool link_differs = std::exchange(thread->last_cookie, event.cookie) != event.cookie;
  if (link_differs && last.site == hit.site && last.sp == hit.sp) {
    thread->last_hit = {};
  } else {
    thread->hits.push_back(hit);
  }
}

// Whose hits they were is unknown.
void ProbedThreads::NoteDropped(uint32_t dropped, int64_t until_ns) {
  const auto count = static_cast<int32_t>(dropped - dropped_);
  if (count <= 0) return;
  dropped_ = dropped;
  capture_.output.AddLoss({.ts_ns = last_ns_,
                           .duration_ns = std::max<int64_t>(0, until_ns - last_ns_),
                           .events = static_cast<uint64_t>(count)});
  for (const auto& [key, thread] : threads_)
    thread->hits.push_back({.ts_ns = last_ns_, .counter_ticks = CounterAt(last_ns_)});
}

void ProbedThreads::NoteExit(format::ProcessId process, pid_t tid, const std::string& name,
                             int64_t ts_ns) {
  const auto found = threads_.find({process, tid});
  if (found == threads_.end()) return;
  found->second->name = name;
  found->second->ended_ns = ts_ns;
}

std::shared_ptr<ProbedThread> ProbedThreads::Adopt(format::ProcessId process, pid_t tid) {
  const auto found = threads_.find({process, tid});
  if (found == threads_.end() || std::exchange(found->second->has_reader, true)) return nullptr;
  return found->second;
}

Timeline& ProbedThreads::TimelineOf(Key key, ProbedThread& thread) {
  if (thread.own != nullptr) return *thread.own;
  const auto [process, tid] = key;
  capture_.output.CountInstrumented(format::Process{.id = process});
  thread.own = std::make_unique<Timeline>(
      format::Track{.process = process,
                    .tid = static_cast<uint32_t>(tid),
                    .name = ThreadName(thread.pid, tid).value_or(thread.name)},
      ProbeStack::TopAbove(thread.hits.front().sp), capture_);
  return *thread.own;
}

size_t ProbedThreads::Feed(int64_t until_ns) {
  size_t count = 0;
  for (auto at = threads_.begin(); at != threads_.end();) {
    ProbedThread& thread = *at->second;
    if (!thread.has_reader) {
      count += thread.Feed(until_ns, abi::Clock::kMonotonic, capture_.monotonic.scale(),
                           [&]() -> Timeline& { return TimelineOf(at->first, thread); });
    } else if (at->second.use_count() == 1) {
      thread.hits.clear();  // Its reader has finished.
    }
    const bool has_ended = thread.ended_ns <= until_ns;
    if (has_ended && thread.own != nullptr) {
      if (!thread.name.empty()) thread.own->Rename(thread.name);
      thread.own->End(thread.ended_ns);
    }
    at = has_ended ? threads_.erase(at) : std::next(at);
  }
  return count;
}

void ProbedThreads::Flush() {
  for (const auto& [key, thread] : threads_) {
    if (thread->own == nullptr || !std::exchange(thread->is_unflushed, false)) continue;
    thread->own->Rename(ThreadName(thread->pid, key.second).value_or(thread->own->track().name));
    thread->own->pairer().Flush();
  }
}

void ProbedThreads::Finish(int64_t ts_ns) {
  for (const auto& [key, thread] : threads_) thread->ended_ns = std::min(thread->ended_ns, ts_ns);
  Feed(ts_ns);
}

}  // namespace hookline::recorder
