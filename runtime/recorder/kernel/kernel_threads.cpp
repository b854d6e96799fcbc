#include "kernel/kernel_threads.h"

#include <csignal>
#include <utility>

#include "system/proc.h"

namespace hookline::recorder {
namespace {

std::string TextAtStartOf(std::string_view bytes) {
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

KernelThreads::Thread* KernelThreads::Find(pid_t tid) {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? &found->second : nullptr;
}

void KernelThreads::Adopt(pid_t pid, pid_t tid) {
  if (!thread_counts_.contains(pid)) capture_.ReadMappings(pid);
  BeginThread(
      pid, tid,
      {.track = capture_.roster.TrackOf(pid, tid), .name = ThreadName(pid, tid).value_or("")},
      NowNs(), std::nullopt);
}

void KernelThreads::BeginThread(pid_t pid, pid_t tid, Thread thread, int64_t ts_ns,
                                std::optional<format::RunState> first, pid_t parent_tid) {
  thread.pid = pid;
  thread.process = capture_.roster.ProcessOf(pid);
  if (states_) states_->Begin(pid, tid, thread.track, ts_ns, first, parent_tid);
  threads_[tid] = std::move(thread);
  ++thread_counts_[pid];
}

void KernelThreads::EndThread(pid_t tid, int64_t ts_ns) {
  const auto ended = threads_.extract(tid);
  if (ended.empty()) return;
  const pid_t pid = ended.mapped().pid;
  if (states_) states_->End(tid, ts_ns);
  capture_.roster.NoteExit(ended.mapped().process, tid, ts_ns);
  uprobes_.NoteThreadExit(ended.mapped().process, tid, ended.mapped().name, ts_ns);
  if (--thread_counts_[pid] != 0) return;
  uprobes_.NoteProcessExit(pid);
  thread_counts_.erase(pid);
  capture_.roster.NoteExit(pid, ended.mapped().process);
  capture_.stacks().Forget(pid);
}

void KernelThreads::TakeMapping(const PerfRecord& record) {
  std::string_view body = record.body.substr(2 * sizeof(pid_t));
  stacks::Mapping mapping = {.begin = TakeField(body)};
  mapping.end = mapping.begin + TakeField(body);
  mapping.offset = TakeField(body);
  TakeField(body);  // The device.
  mapping.inode = TakeField(body);
  TakeField<std::array<uint64_t, 2>>(
      body);  // The inode's generation, and the protection and flags.
  mapping.path = TextAtStartOf(body);
  NoteMapping(record.pid, std::move(mapping), record.ts_ns);
}

void KernelThreads::NoteMapping(pid_t pid, stacks::Mapping mapping, int64_t ts_ns) {
  uprobes_.NoteMapping(pid, mapping, ts_ns);
  capture_.stacks().NoteMapping(pid, std::move(mapping));
}

void KernelThreads::TakeName(const PerfRecord& record) {
  std::string_view body = record.body;
  const auto [pid, tid] = TakeField<std::array<pid_t, 2>>(body);
  const std::string name = TextAtStartOf(body);
  if ((record.header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) {
    const auto found = threads_.find(tid);
    if (found == threads_.end()) return;
    found->second.name = name;
    return capture_.roster.NoteName(found->second.process, tid, name);
  }
  // Whichever thread called `exec`, it now has the process's id, and the others have exited.
  const auto caller =
      threads_.contains(tid)
          ? threads_.find(tid)
          : std::ranges::find(threads_, pid, [](auto& item) { return item.second.pid; });
  if (caller != threads_.end()) EndThread(caller->first, record.ts_ns);
  BeginThread(pid, tid,
              {.track = capture_.roster.NoteBirth(pid, tid, name, record.ts_ns), .name = name},
              record.ts_ns, format::RunState::kRunning);
  if (states_) states_->NoteCpu(tid, record.cpu);
}

void KernelThreads::TakeFork(const PerfRecord& record) {
  std::string_view body = record.body;
  const auto [pid, parent_pid, tid, parent_tid] = TakeField<std::array<pid_t, 4>>(body);
  if (record.header.type == PERF_RECORD_EXIT) return EndThread(tid, record.ts_ns);
  EndThread(tid, record.ts_ns);  // A namesake whose exit was dropped.
  const auto parent = threads_.find(parent_tid);
  const std::string name = parent != threads_.end() ? parent->second.name : "";
  if (pid != parent_pid) uprobes_.NoteFork(pid, parent_pid, record.ts_ns);
  if (pid != parent_pid) capture_.stacks().NoteFork(pid, parent_pid);
  BeginThread(pid, tid,
              {.track = capture_.roster.NoteBirth(pid, tid, name, record.ts_ns), .name = name},
              record.ts_ns, format::RunState::kRunnable, parent_tid);
}

void KernelThreads::CatchUp(int64_t now_ns) {
  std::vector<pid_t> gone;
  for (const auto& [tid, thread] : threads_) {
    if (tgkill(thread.pid, tid, 0) != 0 && errno == ESRCH) gone.push_back(tid);
  }
  for (const pid_t tid : gone) {
    if (states_) states_->Forget(tid);
    EndThread(tid, now_ns);
  }
  for (const auto& [pid, count] : thread_counts_) {
    for (stacks::Mapping& mapping : stacks::ReadMappings(ProcessEntry(pid, ""))) {
      if (!capture_.stacks().Knows(pid, mapping)) NoteMapping(pid, std::move(mapping), now_ns);
    }
  }
}

}  // namespace hookline::recorder
