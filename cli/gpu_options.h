#pragma once

#include <vector>

#include "command.h"
#include "hookline/recorder/gpu.h"
#include "hookline/recorder/record.h"

namespace hookline::cli {

struct GpuRequest {
  bool is_on = false;
  recorder::GpuOptions options;
};

void AddGpuOptions(std::vector<Option>& options, GpuRequest& request);

// Each of the other options implies --gpu.
void ApplyGpuRequest(GpuRequest& request, bool attaches, recorder::Options& options);

}  // namespace hookline::cli
