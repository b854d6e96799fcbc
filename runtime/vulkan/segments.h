#pragma once

#include <deque>
#include <span>
#include <vector>

#include "own_commands.h"
#include "submission.h"

namespace hookline::vulkan {

// Puts the layer's own command buffers around the program's where they are needed, on one queue.
// Like the queue, it is for one thread at a time.
class Segmenter {
 public:
  Segmenter(Device& device, uint32_t family) : device_(device), pool_(device, family) {}

  std::vector<Segment> Split(std::span<const VkCommandBuffer> handles);
  void Enclose(Segment& segment, Carrier& carrier);
  // A command buffer of the copies that the next segment would have begun with, if there are any.
  Pool<VkCommandBuffer>::Loan RecordCopies(Carrier& carrier);

 private:
  void CopyEnded(OwnCommands& commands, Carrier& carrier);
  void TimeFromOutside(Segment& segment, OwnCommands& opening, OwnCommands& closing,
                       Carrier& carrier);
  void AddReading(Segment& segment, std::shared_ptr<const Recording> recording,
                  OwnCommands& opening, Carrier& carrier);
  void AddMarks(Segment& segment, OwnCommands& opening, OwnCommands& closing);

  Device& device_;
  OwnCommandPool pool_;
  std::deque<std::weak_ptr<Reading>> uncopied_;  // On a device that the CPU cannot read.
};

}  // namespace hookline::vulkan
