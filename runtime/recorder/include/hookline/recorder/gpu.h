#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace hookline::recorder {

struct GpuOptions {
  std::vector<uint64_t> frames;  // To capture in depth.
  bool times_draws = false;
  bool leaves_breadcrumbs = false;
  int64_t timeout_ns = 2'000'000'000;
};

// For `Options::environment`: what makes a launched program load the Vulkan layer that is installed
// under `prefix`.
std::vector<std::string> GpuEnvironment(const GpuOptions& options,
                                        const std::filesystem::path& prefix);

// Asks the layer in a recorded program to capture one of its next few frames.
void RequestGpuFrame(pid_t pid);

}  // namespace hookline::recorder
