#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hookline/stacks/code_file.h"

namespace hookline::stacks {

// A range of the memory of a process.
struct Mapping {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  uint64_t inode = 0;
  std::string path;
  bool is_executable = true;
};

// A line of /proc/PID/maps.
Mapping ParseMapping(const std::string& line);

// The executable ones. `process` is the process's folder in /proc. Empty if it has gone or is out
// of reach.
std::vector<Mapping> ReadMappings(const std::string& process);

// The very file that is mapped, also in a container. Nothing if it is out of reach or replaced.
std::optional<File> OpenMapped(const std::string& process, const Mapping& mapping);

}  // namespace hookline::stacks
