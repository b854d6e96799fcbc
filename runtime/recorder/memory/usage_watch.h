#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <set>

#include "capture_state.h"
#include "collector.h"

namespace hookline::recorder {

// Reads each process's resident memory, page faults and CPU time, which needs no privilege.
class UsageWatch : public Collector {
 public:
  explicit UsageWatch(CaptureState& capture);

  // Neither hooks nor perf events may tell of them.
  void NoteDescendants(const std::vector<ProcessStatus>& living) override {
    for (const ProcessStatus& process : living) included_.insert(process.pid);
  }
  // For a process that ran before the capture: what it has used so far does not count.
  void StartFromNow(pid_t pid);
  // Does nothing until a reading is due.
  void Poll() override;
  void Flush() override;

 private:
  // Since the process began.
  struct Reading {
    int64_t ts_ns = 0;
    uint64_t start_ticks = 0;
    int64_t rss_bytes = 0;
    int64_t minor_faults = 0;
    int64_t major_faults = 0;
    int64_t cpu_ns = 0;
  };

  // Nothing once the process has ended.
  static std::optional<Reading> Read(pid_t pid);
  void Add(pid_t pid, const Reading& now);

  CaptureState& capture_;
  std::set<pid_t> included_;
  std::map<pid_t, Reading> last_;
  format::Usages unwritten_;
  int64_t start_ns_;
  int64_t polled_ns_;
  int64_t due_ns_;
};

}  // namespace hookline::recorder
