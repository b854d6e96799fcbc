#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hookline/abi/gpu.h"
#include "playback.h"
#include "queue.h"
#include "zones.h"

namespace hookline::vulkan {

// Turns what ran on one queue into zones and reports.
class Results {
 public:
  Results(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  // Submissions must come in order.
  void AddFinished(const Submission& submission);
  void SendRuns();

  // A number that grows while the oldest pending work gets on.
  [[nodiscard]] uint64_t ProgressOf(const Pending& oldest) const;
  // Where there are no marks, what is behind the oldest call has not begun if that one `is_stuck`.
  void SendHang(const format::GpuReport& report, bool is_stuck) const;

 private:
  [[nodiscard]] format::GpuItem ItemOf(const Played& node) const;
  void SendItems(format::GpuReport report, const Submission& submission, const Playback& playback,
                 std::optional<format::GpuProgress> progress) const;
  void AddEdges(const std::vector<Zone>& zones);
  [[nodiscard]] int64_t ToNs(uint64_t ticks) const;

  Device& device_;
  Queue& queue_;
  std::vector<std::string> open_labels_;
  abi::GpuRuns runs_;
};

}  // namespace hookline::vulkan
