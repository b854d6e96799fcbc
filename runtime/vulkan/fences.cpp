#include "fences.h"

#include <utility>

namespace hookline::vulkan {

void Fences::Watch(VkFence fence, std::shared_ptr<Completion> completion) {
  Release({&fence, 1});  // In case the program has not reset it, which some drivers forgive.
  const std::lock_guard lock(mutex_);
  completion->fence = fence;
  watched_[fence] = std::move(completion);
}

VkResult Fences::Poll(Completion& completion) {
  if (completion.has_ended()) return VK_SUCCESS;
  if (!completion.is_submitted) return VK_NOT_READY;
  const std::lock_guard lock(mutex_);
  if (completion.fence == VK_NULL_HANDLE) return completion.has_ended() ? VK_SUCCESS : VK_NOT_READY;
  const VkResult status = vk_.vkGetFenceStatus(device_, completion.fence);
  if (status != VK_SUCCESS) return status;
  completion.end_seen_ns = NowNs();
  watched_.erase(std::exchange(completion.fence, VK_NULL_HANDLE));
  return status;
}

// The program may do neither while the fence's work is pending.
void Fences::Release(std::span<const VkFence> fences) {
  const std::lock_guard lock(mutex_);
  for (VkFence fence : fences) {
    const auto entry = watched_.extract(fence);
    if (entry.empty()) continue;
    if (vk_.vkGetFenceStatus(device_, fence) != VK_ERROR_DEVICE_LOST)
      entry.mapped()->end_seen_ns = NowNs();
    entry.mapped()->fence = VK_NULL_HANDLE;
  }
}

}  // namespace hookline::vulkan
