#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "hookline/stacks/code_file.h"

namespace hookline::stacks {

// Executable memory of a process.
struct Mapping {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  uint64_t inode = 0;
  std::string path;
};

// A line of /proc/PID/maps. Nothing unless it is executable.
std::optional<Mapping> ParseMapping(const std::string& line);

// `process` is the process's folder in /proc. Empty if it has gone or is out of reach.
std::vector<Mapping> ReadMappings(const std::string& process);

// The very file that is mapped, also in a container. Nothing if it is out of reach or replaced.
std::optional<File> OpenMapped(const std::string& process, const Mapping& mapping);

}  // namespace hookline::stacks
