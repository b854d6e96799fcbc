#include "proc.h"

#include <algorithm>
#include <csignal>
#include <sstream>

#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::recorder {
namespace {

// Without the byte that ends it.
std::optional<std::string> ReadEntry(const std::string& path) {
  try {
    const std::string text = ReadWholeFile(path);
    return text.substr(0, text.size() - 1);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> ThreadName(pid_t pid, pid_t tid) {
  return ReadEntry(fmt::format("/proc/{}/task/{}/comm", pid, tid));
}

std::optional<std::string> CommandLine(pid_t pid) {
  std::optional<std::string> words = ReadEntry(fmt::format("/proc/{}/cmdline", pid));
  if (words) std::ranges::replace(*words, '\0', ' ');
  return words;
}

std::optional<int64_t> ThreadCpuNs(pid_t pid, pid_t tid) {
  int64_t cpu_ns = 0;
  std::istringstream(ReadEntry(fmt::format("/proc/{}/task/{}/schedstat", pid, tid)).value_or("")) >>
      cpu_ns;
  return cpu_ns > 0 ? std::optional(cpu_ns) : std::nullopt;
}

std::vector<int32_t> SegmentsOfSize(size_t size_bytes) {
  std::vector<int32_t> segments;
  std::istringstream lines(ReadWholeFile("/proc/sysvipc/shm"));
  for (std::string line; std::getline(lines, line);) {
    std::string key, permissions;
    int32_t id = 0;
    size_t size = 0;
    std::istringstream(line) >> key >> id >> permissions >> size;
    if (size == size_bytes) segments.push_back(id);
  }
  return segments;
}

std::vector<int32_t> MappedSegments(pid_t pid) {
  if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH)) Fail("there is no process {}", pid);
  const std::optional<std::string> maps = ReadEntry(fmt::format("/proc/{}/maps", pid));
  if (!maps) Fail("process {} is not yours; only its own user or root may attach", pid);

  std::vector<int32_t> segments;
  std::istringstream lines(*maps);
  for (std::string line; std::getline(lines, line);) {
    std::string range, permissions, offset, device, name;
    int32_t inode = 0;  // For a segment, its id.
    std::istringstream(line) >> range >> permissions >> offset >> device >> inode >> name;
    if (name == "/SYSV00000000" && offset == "00000000") segments.push_back(inode);
  }
  return segments;
}

}  // namespace hookline::recorder
