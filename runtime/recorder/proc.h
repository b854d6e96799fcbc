#pragma once

// What /proc says about a process.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hookline::recorder {

// These two give nothing for a process or thread that has ended or is out of reach.
std::optional<std::string> ThreadName(pid_t pid, pid_t tid);
std::optional<std::string> CommandLine(pid_t pid);

// Nothing where the kernel keeps no scheduler statistics.
std::optional<int64_t> ThreadCpuNs(pid_t pid, pid_t tid);

std::vector<int32_t> SegmentsOfSize(size_t size_bytes);

// The System V segments whose start the process has mapped. Throws `Error` if it may not be read.
std::vector<int32_t> MappedSegments(pid_t pid);

}  // namespace hookline::recorder
