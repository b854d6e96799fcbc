#pragma once

#include <utility>
#include <vector>

#include "device.h"

namespace hookline::vulkan {

// The layer's command buffers for one queue. Like the queue, it is for one thread at a time.
class OwnCommandPool {
 public:
  OwnCommandPool(Device& device, uint32_t family) : device_(device), family_(family) {}
  ~OwnCommandPool() { device_.vk.vkDestroyCommandPool(device_.handle, pool_, nullptr); }

 private:
  friend class OwnCommands;
  std::vector<VkCommandBuffer> Make();

  Device& device_;
  uint32_t family_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  Pool<VkCommandBuffer> buffers_{[this] { return Make(); }};
};

// One of them, which comes to be only if something is recorded in it.
class OwnCommands {
 public:
  explicit OwnCommands(OwnCommandPool& pool) : pool_(pool) {}

  // Null if the device is out of memory.
  VkCommandBuffer Get();
  // Null if there is nothing to submit.
  Pool<VkCommandBuffer>::Loan End();

 private:
  OwnCommandPool& pool_;
  Pool<VkCommandBuffer>::Loan loan_;
};

}  // namespace hookline::vulkan
