#pragma once

#include <cstdint>
#include <vector>

#include "hookline/core/comparison.h"
#include "hookline/db/database.h"
#include "hookline/db/gpu.h"
#include "hookline/db/subject.h"

namespace hookline::db {

struct PercentileChange {
  double percent = 0;
  int64_t before_dur = 0;
  int64_t after_dur = 0;
};

// Two captures, whose functions are matched by name. Figures for functions are means a frame, or
// the whole capture's if neither has frames.
struct Difference {
  int64_t frames_before = 0;
  int64_t frames_after = 0;
  std::vector<PercentileChange> percentiles;
  int64_t folded_functions = 0;
  std::vector<core::FunctionChange> functions;  // In the frames, on their own threads.
  std::vector<core::FunctionChange> other_threads;
  std::vector<core::FunctionChange> gpu_queues;
  GpuBounds gpu_before;
  GpuBounds gpu_after;
};

// Compares the functions in the frames from `from_percent` up.
Difference Diff(const Database& before, const Database& after, const Subject& subject = {},
                double from_percent = 0);

}  // namespace hookline::db
