#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "api_tables.h"

namespace hookline::vulkan {

// The end of one submitting call's work.
struct Completion {
  std::atomic<bool> has_ended = false;
  VkFence fence = VK_NULL_HANDLE;  // Only while `Fences` watches it.
};

// Learns of completions from fences, which may be the program's: that spares a submission.
class Fences {
 public:
  Fences(const Functions& vk, VkDevice device) : vk_(vk), device_(device) {}

  // Once the fence has been submitted.
  void Watch(VkFence fence, std::shared_ptr<Completion> completion);
  // Never waits. `VK_SUCCESS`, `VK_NOT_READY` or `VK_ERROR_DEVICE_LOST`.
  VkResult Poll(Completion& completion);
  bool HasEnded(Completion& completion) { return Poll(completion) == VK_SUCCESS; }
  // Before the program resets or destroys them.
  void Release(std::span<const VkFence> fences);

 private:
  const Functions& vk_;
  VkDevice device_;
  std::mutex mutex_;
  std::map<VkFence, std::shared_ptr<Completion>> watched_;
};

}  // namespace hookline::vulkan
