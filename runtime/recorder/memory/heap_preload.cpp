#include "memory/heap_preload.h"

#include <unistd.h>

#include <cstdlib>

#include "hookline/support/error.h"

namespace hookline::recorder {

std::string PreloadSetting(const std::filesystem::path& library) {
  const std::string path = std::filesystem::absolute(library);
  if (access(path.c_str(), R_OK) != 0) FailWithErrno("--heap needs {}", path);
  if (path.find_first_of(" :") != std::string::npos) {
    Fail(
        "--heap preloads {}, and the loader takes no path with a space or a colon; install "
        "Hookline elsewhere",
        path);
  }
  const char* others = std::getenv("LD_PRELOAD");
  return others != nullptr && *others != '\0' ? fmt::format("LD_PRELOAD={}:{}", path, others)
                                              : "LD_PRELOAD=" + path;
}

}  // namespace hookline::recorder
