#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device.h"
#include "segments.h"
#include "submission.h"

namespace hookline::vulkan {

// Adds the layer's commands to what the program submits, and holds what has yet to be read.
class Queue {
 public:
  Queue(Device& device, VkQueue handle, uint32_t family, uint32_t index);

  void Route(Call& call);

  // These are for the monitor's thread. The oldest comes first.
  std::vector<std::shared_ptr<const Pending>> AllPending();
  void DropOldest();
  // Results that must be copied go with the next submit. This is for when none has come since it
  // was last called.
  void CopyIfQuiet();

  [[nodiscard]] uint32_t id() const { return id_; }
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] uint32_t timestamp_bits() const { return timestamp_bits_; }

 private:
  template <typename Arguments>
  void Submit(Call& call);
  Submission Prepare(std::span<const VkCommandBuffer> handles, bool may_add, Carrier& carrier);
  void FollowLabel(const Call& call);
  // `submit` gives the driver the work and the fence, and returns its answer.
  void Launch(std::shared_ptr<const Pending> pending, VkFence fence, auto submit);

  Device& device_;
  VkQueue handle_;
  uint32_t id_;
  std::string usual_name_;
  uint32_t timestamp_bits_;

  // Threads may use an internally synchronized queue at once. It is never held while one waits.
  std::mutex submit_mutex_;
  Segmenter segmenter_;
  std::vector<std::string> labels_;
  size_t submitted_labels_ = 0;  // How many of those have been around a submission.
  bool is_quiet_ = true;

  std::mutex pending_mutex_;
  std::deque<std::shared_ptr<const Pending>> pending_;
};

}  // namespace hookline::vulkan
