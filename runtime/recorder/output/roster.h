#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <unordered_map>

#include "output/trace_output.h"

namespace hookline::recorder {

// The capture's processes and threads. The hooks and the kernel each tell of them in their own
// time, and both must arrive at one row.
class Roster {
 public:
  explicit Roster(TraceOutput& output) : output_(output) {}

  // For whoever writes its zones, and from now on names and ends it. These give it its id.
  void Claim(format::Process& process);
  void Claim(format::Track& track);
  void NoteEnded(const format::Process& process);
  void NoteEnded(const format::Track& track);

  // For everyone else. Each makes the row if there is none.
  format::ProcessId ProcessOf(pid_t pid);
  format::TrackId TrackOf(pid_t pid, pid_t tid);
  [[nodiscard]] std::map<pid_t, format::ProcessId> LivingProcesses() const;

  // The kernel's word. A `tid` equal to `pid` begins a process, by `fork` or `exec`.
  format::TrackId NoteBirth(pid_t pid, pid_t tid, const std::string& name, int64_t ts_ns);
  void NoteName(format::ProcessId process, pid_t tid, const std::string& name);
  void NoteExit(format::ProcessId process, pid_t tid, int64_t ts_ns);
  void NoteExit(pid_t pid, format::ProcessId process);

  // Forgets what ended a while ago, and fills in command lines that were not there yet.
  void Tidy();

 private:
  template <typename Record>
  struct Entry {
    Record record;
    int64_t since_ns = 0;
    int64_t ended_ns = INT64_MAX;
    bool is_claimed = false;
  };
  using KnownProcess = Entry<format::Process>;
  using KnownThread = Entry<format::Track>;

  KnownProcess& AddProcess(pid_t pid, std::string name, int64_t ts_ns);
  KnownThread& AddThread(format::ProcessId process, pid_t tid, std::string name, int64_t ts_ns);

  TraceOutput& output_;
  std::unordered_map<pid_t, KnownProcess> processes_;
  std::map<std::pair<format::ProcessId, pid_t>, KnownThread> threads_;
};

}  // namespace hookline::recorder
