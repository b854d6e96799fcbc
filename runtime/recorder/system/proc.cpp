#include "system/proc.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "hookline/stacks/mapping.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/numbers.h"

namespace hookline::recorder {
namespace {

namespace fs = std::filesystem;

// Without the byte that ends it.
std::optional<std::string> ReadEntry(const std::string& path) {
  try {
    const std::string text = ReadWholeFile(path);
    return text.substr(0, text.size() - 1);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// The rest of the line that starts with `label`, which is not the first.
std::istringstream FieldOf(const std::string& path, const std::string& label) {
  const std::string text = ReadEntry(path).value_or("");
  const size_t line = text.find('\n' + label);
  if (line == std::string::npos) return {};
  const size_t begin = line + 1 + label.size();
  return std::istringstream(text.substr(begin, text.find('\n', begin) - begin));
}

fs::path LinkTarget(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored);
}

// Not so after `unshare --pid` without `--mount-proc`, where our numbers name other processes.
bool ProcHasOurNumbers() {
  static const bool answer = LinkTarget("/proc/self") == std::to_string(getpid());
  return answer;
}

pid_t ListedNumberFor(pid_t pid) {
  if (ProcHasOurNumbers()) return pid;
  const auto handle = static_cast<int>(syscall(SYS_pidfd_open, pid, 0));
  pid_t listed = 0;
  FieldOf(fmt::format("/proc/self/fdinfo/{}", handle), "Pid:") >> listed;
  close(handle);
  return listed;
}

std::vector<pid_t> IdsIn(const std::string& folder) {
  std::vector<pid_t> ids;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (const auto id = ParseCount(entry->path().filename().string())) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

struct SegmentMapping {
  int32_t id;
  bool is_start;
};

std::vector<SegmentMapping> SegmentMappings(const std::string& maps) {
  std::vector<SegmentMapping> mappings;
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    const stacks::Mapping mapping = stacks::ParseMapping(line);
    if (!mapping.path.starts_with("/SYSV00000000")) continue;
    // A segment's inode is its id.
    mappings.push_back({static_cast<int32_t>(mapping.inode), mapping.offset == 0});
  }
  return mappings;
}

}  // namespace

std::string ProcessEntry(pid_t pid, std::string_view name) {
  return fmt::format("/proc/{}/{}", ListedNumberFor(pid), name);
}

std::string ThreadEntry(pid_t pid, pid_t tid, std::string_view name) {
  if (ProcHasOurNumbers()) return fmt::format("/proc/{}/task/{}/{}", pid, tid, name);
  return tid == pid ? ProcessEntry(pid, name) : "";
}

std::vector<pid_t> ListProcesses() { return IdsIn("/proc"); }

pid_t OurNumberFor(pid_t listed) {
  if (ProcHasOurNumbers()) return listed;
  std::istringstream in_each_namespace = FieldOf(fmt::format("/proc/{}/status", listed), "NSpid:");
  for (pid_t pid = 0; in_each_namespace >> pid;) {
    if (ListedNumberFor(pid) == listed) return pid;
  }
  return 0;
}

std::vector<pid_t> ListThreads(pid_t pid) {
  return ProcHasOurNumbers() ? IdsIn(ProcessEntry(pid, "task")) : std::vector<pid_t>();
}

std::optional<ProcessStatus> StatusOf(pid_t pid) {
  const std::string text = ReadEntry(ProcessEntry(pid, "stat")).value_or("");
  // proc_pid_stat(5) numbers the fields from 1. The second, the name, may hold anything.
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  ProcessStatus status = {.pid = pid};
  char state = 0;
  int threads = 0;
  std::string skipped;
  fields >> state >> status.parent;
  for (int field = 5; field < 10; ++field) fields >> skipped;
  fields >> status.minor_faults >> skipped >> status.major_faults;
  for (int field = 13; field < 20; ++field) fields >> skipped;
  if (!(fields >> threads >> skipped >> status.start_ticks)) return std::nullopt;
  fields >> skipped >> status.resident_pages;
  status.parent = OurNumberFor(status.parent);
  status.is_busy = state == 'R' || state == 'D';
  status.has_ended = (state == 'Z' || state == 'X') && threads <= 1;
  return status;
}

std::optional<std::string> CommandLine(pid_t pid) {
  std::optional<std::string> words = ReadEntry(ProcessEntry(pid, "cmdline"));
  if (words) std::ranges::replace(*words, '\0', ' ');
  return words;
}

std::optional<uint64_t> FileLockLimit(pid_t pid) {
  uint64_t limit = 0;
  if (!(FieldOf(ProcessEntry(pid, "limits"), "Max file locks") >> limit)) return std::nullopt;
  return limit;
}

std::optional<std::string> ThreadName(pid_t pid, pid_t tid) {
  return ReadEntry(ThreadEntry(pid, tid, "comm"));
}

std::optional<char> ThreadStateLetter(pid_t pid, pid_t tid) {
  char letter = 0;
  FieldOf(ThreadEntry(pid, tid, "status"), "State:") >> letter;
  return letter != 0 ? std::optional(letter) : std::nullopt;
}

std::optional<pid_t> OwnThreadId(pid_t pid, pid_t tid) {
  std::istringstream outermost_first = FieldOf(ThreadEntry(pid, tid, "status"), "NSpid:");
  std::optional<pid_t> innermost;
  for (pid_t id = 0; outermost_first >> id;) innermost = id;
  return innermost;
}

std::optional<int64_t> ThreadCpuNs(pid_t pid, pid_t tid) {
  int64_t cpu_ns = 0;
  std::istringstream(ReadEntry(ThreadEntry(pid, tid, "schedstat")).value_or("")) >> cpu_ns;
  return cpu_ns > 0 ? std::optional(cpu_ns) : std::nullopt;
}

std::vector<ListedSegment> SegmentsOfSize(size_t size_bytes) {
  std::vector<ListedSegment> segments;
  std::istringstream lines(ReadEntry("/proc/sysvipc/shm").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    std::string key, permissions;
    ListedSegment segment;
    size_t size = 0;
    std::istringstream(line) >> key >> segment.id >> permissions >> size >> segment.creator;
    if (size == size_bytes) segments.push_back(segment);
  }
  return segments;
}

std::vector<int32_t> MappedSegments(pid_t pid) {
  if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH)) Fail("there is no process {}", pid);
  const std::optional<std::string> maps = ReadEntry(ProcessEntry(pid, "maps"));
  if (!maps) Fail("process {} is not yours; only its own user or root may attach", pid);

  std::vector<int32_t> segments;
  for (const SegmentMapping& mapping : SegmentMappings(*maps)) {
    if (mapping.is_start) segments.push_back(mapping.id);
  }
  return segments;
}

// `shmat` maps a segment from its start, so a mapping from the middle is a module's flags.
bool IsInstrumentedInAnotherIpcNamespace(pid_t pid) {
  const fs::path theirs = LinkTarget(ProcessEntry(pid, "ns/ipc"));
  return !theirs.empty() && theirs != LinkTarget("/proc/self/ns/ipc") &&
         !std::ranges::all_of(SegmentMappings(ReadEntry(ProcessEntry(pid, "maps")).value_or("")),
                              &SegmentMapping::is_start);
}

}  // namespace hookline::recorder
