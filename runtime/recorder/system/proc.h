#pragma once

// What /proc says. Ids are those of this process's pid namespace. Unless said otherwise, the answer
// is empty for a process or thread that has ended or is out of reach.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hookline::recorder {

struct ProcessStatus {
  pid_t pid = 0;
  pid_t parent = 0;
  uint64_t start_ticks = 0;
  int64_t minor_faults = 0;
  int64_t major_faults = 0;
  int64_t resident_pages = 0;
  bool is_busy = false;  // Running, or waiting for a processor or a disk.
  bool has_ended = false;
};

// Paths. A thread's is empty if /proc belongs to an outer pid namespace.
std::string ProcessEntry(pid_t pid, std::string_view name);
std::string ThreadEntry(pid_t pid, pid_t tid, std::string_view name);

// In order, and by the numbers of /proc, which may belong to an outer pid namespace.
std::vector<pid_t> ListProcesses();
// For one of those; 0 if it is outside our namespace.
pid_t OurNumberFor(pid_t listed);
// In order.
std::vector<pid_t> ListThreads(pid_t pid);

std::optional<ProcessStatus> StatusOf(pid_t pid);
std::optional<std::string> CommandLine(pid_t pid);
// The soft one, if it is finite. Unlike `prlimit`, this works for any user's process.
std::optional<uint64_t> FileLockLimit(pid_t pid);

std::optional<std::string> ThreadName(pid_t pid, pid_t tid);
// Such as `R` for running or runnable, and `S`. Any user may read it.
std::optional<char> ThreadStateLetter(pid_t pid, pid_t tid);
// What `gettid` gives that thread.
std::optional<pid_t> OwnThreadId(pid_t pid, pid_t tid);
// Nothing where the kernel keeps no scheduler statistics.
std::optional<int64_t> ThreadCpuNs(pid_t pid, pid_t tid);

struct ListedSegment {
  int32_t id = 0;
  pid_t creator = 0;
};
std::vector<ListedSegment> SegmentsOfSize(size_t size_bytes);

// The System V segments whose start the process has mapped. Throws `Error` if it may not be read.
std::vector<int32_t> MappedSegments(pid_t pid);

bool IsInstrumentedInAnotherIpcNamespace(pid_t pid);

}  // namespace hookline::recorder
