#include "hookline/stacks/mapping.h"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

// The kernel gives every process of this architecture the same one.
std::optional<File> CopyOwnVdso() {
  for (const Mapping& own : ReadMappings("/proc/self")) {
    if (own.begin != getauxval(AT_SYSINFO_EHDR)) continue;
    File copy = File::InMemory("[vdso]");
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    copy.Write({reinterpret_cast<const char*>(own.begin), own.end - own.begin});
    return copy;
  }
  return std::nullopt;
}

}  // namespace

Mapping ParseMapping(const std::string& line) {
  Mapping mapping;
  char dash = 0;
  std::string permissions, device;
  std::istringstream fields(line);
  fields >> std::hex >> mapping.begin >> dash >> mapping.end >> permissions >> mapping.offset >>
      device >> std::dec >> mapping.inode >> std::ws;
  std::getline(fields, mapping.path);
  mapping.is_executable = permissions.find('x') != std::string::npos;
  return mapping;
}

std::vector<Mapping> ReadMappings(const std::string& process) {
  std::vector<Mapping> mappings;
  std::ifstream lines(process + "/maps");
  for (std::string line; std::getline(lines, line);) {
    if (Mapping mapping = ParseMapping(line); mapping.is_executable)
      mappings.push_back(std::move(mapping));
  }
  return mappings;
}

std::optional<File> OpenMapped(const std::string& process, const Mapping& mapping) try {
  if (mapping.path == "[vdso]") return CopyOwnVdso();
  if (mapping.inode == 0) return std::nullopt;
  // The last two outlast the file's name; the last of all is for root.
  for (const std::string& path :
       {mapping.path, fmt::format("{}/root{}", process, mapping.path), process + "/exe",
        fmt::format("{}/map_files/{:x}-{:x}", process, mapping.begin, mapping.end)}) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_ino == mapping.inode) {
      return File::OpenForReading(path);
    }
  }
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace hookline::stacks
