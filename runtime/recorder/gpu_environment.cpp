#include <fmt/ranges.h>

#include <cstdlib>

#include "hookline/abi/gpu.h"
#include "hookline/recorder/gpu.h"
#include "hookline/support/error.h"

namespace hookline::recorder {

// An implicit layer comes before any that the program or the user names, so a validation layer
// also checks what this one adds.
std::vector<std::string> GpuEnvironment(const GpuOptions& options,
                                        const std::filesystem::path& prefix) {
  const std::filesystem::path folder = prefix / "lib/hookline-gpu";
  if (!std::filesystem::exists(folder / abi::kGpuLayerFile)) {
    Fail("{} is missing; install Hookline again", (folder / abi::kGpuLayerFile).string());
  }
  if (folder.string().find(':') != std::string::npos) {
    Fail("the Vulkan loader cannot search {}, because of the colon; install Hookline elsewhere",
         folder.string());
  }
  const char* others = std::getenv("XDG_DATA_DIRS");
  return {
      fmt::format("XDG_DATA_DIRS={}:{}", folder.string(),
                  others != nullptr && *others != '\0' ? others : "/usr/local/share:/usr/share"),
      fmt::format("{}={}", abi::kGpuFramesVariable, fmt::join(options.frames, ",")),
      fmt::format("{}={:d}", abi::kGpuDrawsVariable, options.times_draws),
      fmt::format("{}={:d}", abi::kGpuBreadcrumbsVariable, options.leaves_breadcrumbs),
      fmt::format("{}={}", abi::kGpuTimeoutVariable, options.timeout_ns)};
}

}  // namespace hookline::recorder
