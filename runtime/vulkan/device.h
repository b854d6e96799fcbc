#pragma once

#include <vulkan/vk_layer.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "call.h"
#include "fences.h"
#include "gpu_clock.h"
#include "objects.h"
#include "query_reader.h"
#include "recording.h"
#include "resources.h"

namespace hookline::vulkan {

class Monitor;
class Queue;

struct Family {
  // 0 where the layer adds no commands: only graphics and compute queues can copy query results.
  uint32_t timestamp_bits = 0;
  bool has_statistics = false;
  uint32_t queues = 0;  // That the program asked for.
};

// What is settled when a device is made.
struct DeviceTraits {
  std::string name;
  std::vector<Family> families;
  VkPhysicalDeviceMemoryProperties memory{};
  double tick_ns = 1;
  bool can_calibrate = false;
  bool resets_on_host = false;
  // Of the extensions that the layer enabled, and the program did not.
  std::vector<std::string> hidden_commands;
  // Exporting a fence resets it, as may whoever shares it.
  bool shares_fences = false;
  // A performance query must be a command buffer's first and last command.
  bool has_performance_queries = false;
  // The program may end a render pass by a command that is newer than the layer's headers.
  bool ends_passes_unseen = false;
  // It takes a timestamp when it has drawn all up to the next flush. And its vkGetQueryPoolResults
  // calls vkDeviceWaitIdle, which could wait for ever and is not safe beside a submit.
  bool is_llvmpipe = false;
  PFN_vkGetDeviceProcAddr next_address = nullptr;
  PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
};

class Device {
 public:
  Device(VkDevice created, const Functions& next, DeviceTraits found);
  ~Device();

  // Passes on a call of the device's, or of one of its queues.
  void Route(Call& call);
  // Sends what has finished, and stops watching.
  void Finish();

  void WriteTimestamp(VkCommandBuffer commands, Recording& recording, const Query& query) const;
  // For llvmpipe, which would otherwise take the timestamps before it with the work after it.
  void FlushTimestamps(VkCommandBuffer commands, const Recording& recording,
                       const Query& spare) const;
  // Queues are never removed, so the pointers stay valid.
  std::vector<Queue*> Queues();

  VkDevice handle;
  Functions vk;
  DeviceTraits traits;
  Objects objects;
  Resources resources;
  Fences fences{vk, handle};
  QueryReader reader{*this};
  GpuClock clock;
  // The program's calls on queues share it, so that the layer can submit when there are none.
  std::shared_mutex queue_use;
  // How many more commands may be kept in case their command buffer proves to be reused.
  std::atomic<int64_t> speculation_left = 20'000;

 private:
  struct CommandPool {
    uint32_t family;
    bool is_protected;
  };

  void Before(const Call& call);
  void After(const Call& call);
  void TendMonitor(const Call& call);
  void AddQueue(VkQueue queue, uint32_t family, uint32_t index);
  void WaitUntilIdle();
  Queue* QueueOf(const Call& call);

  std::once_flag first_submit_;
  std::once_flag first_present_;
  std::mutex mutex_;
  std::map<VkCommandPool, CommandPool> pools_;
  std::map<VkQueue, std::unique_ptr<Queue>> queues_;
  std::unique_ptr<Monitor> monitor_;
};

}  // namespace hookline::vulkan
