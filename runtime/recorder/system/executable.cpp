#include "system/executable.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>

#include "hookline/support/error.h"

namespace hookline::recorder {

std::string FindExecutable(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* variable = std::getenv("PATH");
  std::istringstream folders(fmt::format("{}:", variable != nullptr ? variable : "/bin:/usr/bin"));
  std::optional<std::string> forbidden;
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
    if (eaccess(path.c_str(), X_OK) == 0) return path;
    if (!forbidden) forbidden = path;
  }
  if (forbidden) return *forbidden;
  Fail("cannot run {0}: it is not on PATH; for a file in this folder, write ./{0}", name);
}

void FailToExecute(const std::string& path, int error) {
  if (error == ENOEXEC) {
    Fail("cannot run {}: it is neither a program for this machine nor a script that starts with #!",
         path);
  }
  if (error == ENOENT && access(path.c_str(), F_OK) == 0) {
    Fail("cannot run {}: the interpreter or dynamic loader that it names is missing", path);
  }
  errno = error;
  FailWithErrno("cannot run {}", path);
}

}  // namespace hookline::recorder
