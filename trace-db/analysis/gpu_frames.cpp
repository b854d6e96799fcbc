#include "analysis/gpu_frames.h"

#include <fmt/ranges.h>

#include <cmath>

#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"

namespace hookline::db {

std::string GpuBounds::Describe() const {
  std::vector<std::string> parts;
  for (const auto& [count, name] : {std::pair(gpu_bound, "GPU-bound"),
                                    {cpu_bound, "CPU-bound"},
                                    {present_bound, "bound by presenting"}}) {
    if (count != 0) parts.push_back(count == frames() ? name : FormatCount(count) + " " + name);
  }
  if (parts.empty()) return "";
  return fmt::format("{}: {} on the CPU and {} on the GPU", fmt::join(parts, ", "),
                     FormatDuration(std::llround(mean_cpu_dur)),
                     FormatDuration(std::llround(mean_gpu_dur)));
}

std::vector<uint32_t> GpuQueues(const Connection& connection) {
  std::vector<uint32_t> queues;
  for (Statement row(connection, "SELECT thread_id FROM gpu_queue"); row.Step();) {
    queues.push_back(row.Int(0));
  }
  return queues;
}

GpuBounds BoundsOf(const Connection& connection, std::span<const Sample> frames) {
  GpuBounds bounds;
  if (!connection.QueryInt("SELECT 1 FROM gpu_frame")) return bounds;
  Statement row(connection, "SELECT bound, cpu_dur, busy_dur FROM gpu_frame WHERE frame_id = ?");
  for (const Sample& frame : frames) {
    if (!row.Bind(frame.frame_id).Step()) continue;
    ++(row.Bytes(0) == "gpu"   ? bounds.gpu_bound
       : row.Bytes(0) == "cpu" ? bounds.cpu_bound
                               : bounds.present_bound);
    const auto count = static_cast<double>(bounds.frames());
    bounds.mean_cpu_dur += (static_cast<double>(row.Int(1)) - bounds.mean_cpu_dur) / count;
    bounds.mean_gpu_dur += (static_cast<double>(row.Int(2)) - bounds.mean_gpu_dur) / count;
  }
  return bounds;
}

// With a margin, since zones are rounded.
std::vector<core::Window> GpuWindowsOf(const Connection& connection,
                                       std::span<const Sample> frames) {
  std::vector<core::Window> windows;
  Statement row(connection, R"(
    SELECT queue_thread_id, min(ts) - 1000, max(ts + dur) + 1000 FROM gpu_submission
    WHERE frame_id = ? AND ts NOT NULL GROUP BY 1)");
  for (const Sample& frame : frames) {
    for (row.Bind(frame.frame_id); row.Step();) {
      windows.push_back({static_cast<uint32_t>(row.Int(0)), row.Int(1), row.Int(2)});
    }
  }
  return windows;
}

}  // namespace hookline::db
