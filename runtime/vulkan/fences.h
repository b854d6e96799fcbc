#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "call.h"

namespace hookline::vulkan {

// The end of one submitting call's work.
struct Completion {
  [[nodiscard]] bool has_ended() const { return end_seen_ns != 0; }

  std::atomic<bool> is_submitted = false;  // Until then its fence is not to be polled.
  std::atomic<int64_t> end_seen_ns = 0;
  VkFence fence = VK_NULL_HANDLE;  // Only while `Fences` watches it.
};

// Learns of completions from fences, which may be the program's: that spares a submission.
class Fences {
 public:
  Fences(const Functions& vk, VkDevice device) : vk_(vk), device_(device) {}

  // Before the fence is submitted: another thread may be done with it by the time that returns.
  void Watch(VkFence fence, std::shared_ptr<Completion> completion);
  // Never waits. `VK_SUCCESS`, `VK_NOT_READY` or `VK_ERROR_DEVICE_LOST`.
  VkResult Poll(Completion& completion);
  bool HasEnded(Completion& completion) { return Poll(completion) == VK_SUCCESS; }
  // Before the program resets or destroys them, or when their submit has failed.
  void Release(std::span<const VkFence> fences);

 private:
  const Functions& vk_;
  VkDevice device_;
  std::mutex mutex_;
  std::map<VkFence, std::shared_ptr<Completion>> watched_;
};

}  // namespace hookline::vulkan
