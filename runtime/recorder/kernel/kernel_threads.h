#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <unordered_map>

#include "capture_state.h"
#include "kernel/perf_events.h"
#include "kernel/thread_states.h"
#include "probes/probes.h"

namespace hookline::recorder {

// The threads and code that the kernel has told of. It passes each birth, death and mapping on to
// all who keep something by thread or process.
class KernelThreads {
 public:
  struct Thread {
    pid_t pid = 0;
    format::ProcessId process = 0;
    format::TrackId track = 0;
    std::string name;
    int64_t last_fault_ns = 0;
  };

  KernelThreads(CaptureState& capture, Probes& uprobes, std::optional<ThreadStates>& states)
      : capture_(capture), uprobes_(uprobes), states_(states) {}

  // One whose start was not seen.
  void Adopt(pid_t pid, pid_t tid);
  void TakeMapping(const PerfRecord& record);
  void TakeName(const PerfRecord& record);
  // Also takes an exit.
  void TakeFork(const PerfRecord& record);
  // Asks /proc, since records that were dropped may have told of new code, or of a thread's end.
  void CatchUp(int64_t now_ns);

  // Null if it is unknown.
  [[nodiscard]] Thread* Find(pid_t tid);
  [[nodiscard]] bool HasProcess(pid_t pid) const { return thread_counts_.contains(pid); }
  [[nodiscard]] bool empty() const { return threads_.empty(); }

 private:
  void NoteMapping(pid_t pid, stacks::Mapping mapping, int64_t ts_ns);
  void BeginThread(pid_t pid, pid_t tid, Thread thread, int64_t ts_ns,
                   std::optional<format::RunState> first, pid_t parent_tid = 0);
  void EndThread(pid_t tid, int64_t ts_ns);

  CaptureState& capture_;
  Probes& uprobes_;
  std::optional<ThreadStates>& states_;
  std::unordered_map<pid_t, Thread> threads_;
  std::unordered_map<pid_t, size_t> thread_counts_;  // By process.
};

}  // namespace hookline::recorder
