#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "call.h"
#include "hookline/format/gpu_records.h"

namespace hookline::vulkan {

// An empty report, with the next id of this process.
format::GpuReport NewReport(format::GpuReportKind kind);

// Counts the process's frames, and gathers the calls of those that are wanted.
class FrameCapture {
 public:
  static FrameCapture& Get();

  [[nodiscard]] bool is_active() const { return is_active_.load(std::memory_order_relaxed); }
  // Whether a frame is wanted at all from now on; and whether within the next few, for which
  // command buffers may already be being recorded.
  [[nodiscard]] bool IsExpected() const { return frames_to_go_ != kNever; }
  [[nodiscard]] bool IsNear() const { return frames_to_go_ <= kLeadFrames; }

  // For the submissions of the frame that is being captured.
  std::optional<format::GpuReport> Heading();
  void Add(const Call& call, std::string parameters);

  // Where no device can present, each submit ends a frame.
  void ExpectPresents() { expects_presents_ = true; }
  void After(const Call& call);
  // Sends a frame that will never end, and all else that waits to be sent.
  void Abandon();

 private:
  static constexpr uint64_t kNever = UINT64_MAX;
  static constexpr uint64_t kLeadFrames = 3;

  struct Node {
    format::GpuItem item;
    std::vector<size_t> children;
  };

  FrameCapture();
  void Want(uint64_t frame);
  void Begin();
  void Finish();

  std::mutex mutex_;
  std::atomic<bool> is_active_ = false;
  std::atomic<uint64_t> frames_to_go_ = kNever;
  std::atomic<bool> expects_presents_ = false;
  uint64_t frame_ = 0;
  std::set<uint64_t> wanted_;
  format::GpuReport report_;
  std::vector<Node> nodes_;                    // The first is the root.
  std::map<void*, std::vector<size_t>> open_;  // By command buffer or queue.
};

}  // namespace hookline::vulkan
