#include "probes/probed_threads.h"

#include <utility>

#include "proc.h"

namespace hookline::recorder {

size_t ProbedThread::Feed(int64_t until_ns, const std::function<Timeline&()>& timeline) {
  size_t count = 0;
  for (; !hits.empty() && hits.front().ts_ns <= until_ns; hits.pop_front(), ++count) {
    timeline().Take(hits.front());
  }
  is_unflushed |= count != 0;
  return count;
}

std::span<const abi::Event> ProbedThread::BeforeNextHit(std::span<const abi::Event> events,
                                                        const EventContext& context) const {
  constexpr size_t kMostEvents = 256;
  if (hits.empty()) return events;
  size_t count = 1;
  while (count < std::min(events.size(), kMostEvents) && events[count].what != 0 &&
         context.ToNs(events[count].ticks) < hits.front().ts_ns) {
    ++count;
  }
  return events.first(count);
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
  const ProbeHit hit = {event.ts_ns, &site, event.detail, event.return_distance, event.sp};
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
  for (const auto& [key, thread] : threads_) thread->hits.push_back({.ts_ns = last_ns_});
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
      count += thread.Feed(until_ns, [&]() -> Timeline& { return TimelineOf(at->first, thread); });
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
