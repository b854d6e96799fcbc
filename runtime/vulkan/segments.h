#pragma once

#include <span>
#include <vector>

#include "device.h"
#include "submission.h"

namespace hookline::vulkan {

// Puts the layer's own command buffers around the program's, on one queue. Like the queue, it is
// for one thread at a time.
class Segmenter {
 public:
  Segmenter(Device& device, uint32_t family) : device_(device), family_(family) {}
  ~Segmenter() { device_.vk.vkDestroyCommandPool(device_.handle, pool_, nullptr); }

  std::vector<Segment> Split(std::span<const VkCommandBuffer> handles);
  // Gives it its two command buffers, unless the device is out of memory.
  void Enclose(Segment& segment);

 private:
  std::vector<VkCommandBuffer> MakeCommands();
  void RecordOpening(VkCommandBuffer commands, Segment& segment);
  void RecordClosing(VkCommandBuffer commands, Segment& segment);

  Device& device_;
  uint32_t family_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  Pool<VkCommandBuffer> commands_{[this] { return MakeCommands(); }};
};

}  // namespace hookline::vulkan
