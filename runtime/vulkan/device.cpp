#include "device.h"

#include "command_buffer.h"
#include "dispatch.h"
#include "monitor.h"
#include "queue.h"

namespace hookline::vulkan {

Device::Device(VkDevice created, const Functions& next, DeviceTraits found)
    : handle(created),
      vk(next),
      traits(std::move(found)),
      resources(vk, handle, traits.memory),
      clock(handle, traits.can_calibrate ? vk.vkGetCalibratedTimestampsEXT : nullptr,
            traits.tick_ns),
      monitor_(std::make_unique<Monitor>(*this)) {}

// The program has waited for its own work, but not for the layer's, to which finishing may add.
Device::~Device() {
  WaitUntilIdle();
  monitor_->CatchUp();
  Finish();
  WaitUntilIdle();
  for (const auto& [pool, traits_of_pool] : pools_) CommandBuffer::RemovePool(*this, pool);
}

void Device::WaitUntilIdle() {
  const std::shared_lock lock(queue_use);
  vk.vkDeviceWaitIdle(handle);
}

void Device::Finish() { monitor_->Stop(); }

void Device::Route(Call& call) {
  std::shared_lock use(queue_use, std::defer_lock);
  if (call.info().level == Level::kQueue || call.command() == Command::vkDeviceWaitIdle ||
      (call.command() == Command::vkGetQueryPoolResults && traits.is_llvmpipe)) {
    use.lock();
  }
  if (Queue* queue = QueueOf(call)) {
    queue->Route(call);
  } else {
    Before(call);
    objects.Follow(call);
    if (call.status() == VK_SUCCESS) After(call);
  }
  if (use.owns_lock()) use.unlock();
  TendMonitor(call);
}

void Device::TendMonitor(const Call& call) {
  if (call.status() == VK_ERROR_DEVICE_LOST) monitor_->ReportLoss();
  switch (call.command()) {
    case Command::vkQueueSubmit:
    case Command::vkQueueSubmit2:
      return std::call_once(first_submit_, FinishDevicesAtExit);
    case Command::vkQueuePresentKHR:
      return std::call_once(first_present_, FinishDevicesAtExit);
    case Command::vkDeviceWaitIdle:
    case Command::vkQueueWaitIdle:
    case Command::vkWaitForFences:
    case Command::vkWaitSemaphores:
      if (call.status() == VK_SUCCESS) monitor_->CatchUp();
      return;
    default:
      return;
  }
}

Queue* Device::QueueOf(const Call& call) {
  if (call.info().level != Level::kQueue) return nullptr;
  const std::lock_guard lock(mutex_);
  const auto found = queues_.find(static_cast<VkQueue>(call.subject()));
  return found != queues_.end() ? found->second.get() : nullptr;
}

// Once the driver has freed a handle, another thread may be given the same.
void Device::Before(const Call& call) {
  if (call.command() == Command::vkFreeCommandBuffers) {
    const auto& freed = call.As<args::vkFreeCommandBuffers>();
    CommandBuffer::Remove({freed.pCommandBuffers, freed.commandBufferCount});
  } else if (call.command() == Command::vkDestroyCommandPool) {
    VkCommandPool pool = call.As<args::vkDestroyCommandPool>().commandPool;
    CommandBuffer::RemovePool(*this, pool);
    const std::lock_guard lock(mutex_);
    pools_.erase(pool);
  } else if (call.command() == Command::vkResetFences) {
    const auto& reset = call.As<args::vkResetFences>();
    fences.Release({reset.pFences, reset.fenceCount});
  } else if (call.command() == Command::vkDestroyFence) {
    fences.Release({&call.As<args::vkDestroyFence>().fence, 1});
  }
}

void Device::After(const Call& call) {
  if (call.command() == Command::vkGetDeviceQueue) {
    const auto& got = call.As<args::vkGetDeviceQueue>();
    AddQueue(*got.pQueue, got.queueFamilyIndex, got.queueIndex);
  } else if (call.command() == Command::vkGetDeviceQueue2) {
    const auto& got = call.As<args::vkGetDeviceQueue2>();
    AddQueue(*got.pQueue, got.pQueueInfo->queueFamilyIndex, got.pQueueInfo->queueIndex);
  } else if (call.command() == Command::vkCreateCommandPool) {
    const auto& made = call.As<args::vkCreateCommandPool>();
    const std::lock_guard lock(mutex_);
    pools_[*made.pCommandPool] = {
        made.pCreateInfo->queueFamilyIndex,
        (made.pCreateInfo->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0};
  } else if (call.command() == Command::vkAllocateCommandBuffers) {
    const auto& made = call.As<args::vkAllocateCommandBuffers>();
    const VkCommandBufferAllocateInfo& info = *made.pAllocateInfo;
    const std::lock_guard lock(mutex_);
    const CommandPool pool = pools_[info.commandPool];
    const Family family = pool.is_protected ? Family() : traits.families.at(pool.family);
    for (VkCommandBuffer commands : std::span(made.pCommandBuffers, info.commandBufferCount)) {
      CommandBuffer::Add(*this, commands, info, family);
    }
  }
}

void Device::AddQueue(VkQueue queue, uint32_t family, uint32_t index) {
  const std::lock_guard lock(mutex_);
  if (queue == VK_NULL_HANDLE || queues_.contains(queue)) return;
  queues_[queue] = std::make_unique<Queue>(*this, queue, family, index);
}

std::vector<Queue*> Device::Queues() {
  const std::lock_guard lock(mutex_);
  std::vector<Queue*> queues;
  queues.reserve(queues_.size());
  for (const auto& [key, queue] : queues_) queues.push_back(queue.get());
  return queues;
}

// All are at the bottom of the pipe, so that they come in order and zones nest. On llvmpipe one at
// the top comes after what precedes it too, and spares a flush, which is a pass over every tile.
void Device::WriteTimestamp(VkCommandBuffer commands, Recording& recording,
                            const Query& query) const {
  vk.vkCmdWriteTimestamp(
      commands,
      traits.is_llvmpipe ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
      recording.PoolOf(query), recording.IndexOf(query));
  recording.steps.push_back({Step::Kind::kTimestamp, query});
}

void Device::FlushTimestamps(VkCommandBuffer commands, const Recording& recording,
                             const Query& spare) const {
  vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, recording.PoolOf(spare),
                         recording.IndexOf(spare));
}

}  // namespace hookline::vulkan
