#pragma once

#include <cstdint>
#include <string>

namespace hookline::db {

// What held up some frames, by `gpu_frame`. All is 0 for a capture without GPU work.
struct GpuBounds {
  int64_t cpu_bound = 0;
  int64_t gpu_bound = 0;
  int64_t present_bound = 0;
  double mean_cpu_dur = 0;
  double mean_gpu_dur = 0;

  [[nodiscard]] int64_t frames() const { return cpu_bound + gpu_bound + present_bound; }
  // Such as `GPU-bound: 2.10 ms on the CPU and 14.0 ms on the GPU`; empty without frames.
  [[nodiscard]] std::string Describe() const;
};

}  // namespace hookline::db
