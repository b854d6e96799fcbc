#include "gpu_options.h"

#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/toolchain/installed.h"

namespace hookline::cli {

void AddGpuOptions(std::vector<Option>& options, GpuRequest& request) {
  options.insert(
      options.end(),
      {{"--gpu", "", "Record Vulkan work too; the program needs no change", &request.is_on},
       {"--gpu-frame", "N", "Capture frame N's Vulkan calls and draws; 0 is start-up",
        [&request](const std::string& text) {
          request.is_on = true;
          request.options.frames.push_back(text == "0" ? 0 : ParseCount(text, "--gpu-frame"));
        }},
       {"--gpu-draws", "", "Keep every command buffer ready for `ctl PID gpu-frame`",
        &request.options.times_draws},
       {"--gpu-breadcrumbs", "", "Slow the GPU, so that a hang's report names the command",
        &request.options.leaves_breadcrumbs},
       {"--gpu-timeout", "TIME", "Report a queue that makes no progress for TIME (2s)",
        [&request](const std::string& text) {
          request.is_on = true;
          request.options.timeout_ns = ParseDurationNs(text, "--gpu-timeout");
        }}});
}

void ApplyGpuRequest(GpuRequest& request, bool attaches, recorder::Options& options) {
  request.is_on |= request.options.times_draws || request.options.leaves_breadcrumbs;
  if (!request.is_on) return;
  if (attaches) Fail("a Vulkan layer loads only as a program starts, so --gpu needs -- COMMAND");
  std::ranges::move(recorder::GpuEnvironment(request.options, toolchain::OwnPrefix()),
                    std::back_inserter(options.environment));
}

}  // namespace hookline::cli
