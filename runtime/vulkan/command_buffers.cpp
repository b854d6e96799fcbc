// Finds a command buffer by its handle, which happens at every command.

#include <shared_mutex>
#include <unordered_map>

#include "command_buffer.h"

namespace hookline::vulkan {
namespace {

struct BufferRegister {
  std::shared_mutex mutex;
  std::unordered_map<VkCommandBuffer, std::unique_ptr<CommandBuffer>> all;
};

BufferRegister& TheRegister() {
  static auto* the_register = new BufferRegister;
  return *the_register;
}

// Counts removals, after which a thread's memory of its last command buffer may be wrong.
std::atomic<uint64_t> removals;

}  // namespace

void CommandBuffer::Add(Device& device, VkCommandBuffer handle,
                        const VkCommandBufferAllocateInfo& info, Family family) {
  const std::lock_guard lock(TheRegister().mutex);
  TheRegister().all[handle] = std::make_unique<CommandBuffer>(device, handle, info, family);
}

void CommandBuffer::Remove(std::span<const VkCommandBuffer> handles) {
  const std::lock_guard lock(TheRegister().mutex);
  ++removals;
  for (VkCommandBuffer handle : handles) TheRegister().all.erase(handle);
}

void CommandBuffer::RemovePool(const Device& device, VkCommandPool pool) {
  const std::lock_guard lock(TheRegister().mutex);
  ++removals;
  std::erase_if(TheRegister().all, [&](const auto& entry) {
    return &entry.second->device_ == &device && entry.second->pool_ == pool;
  });
}

CommandBuffer* CommandBuffer::Find(VkCommandBuffer handle) {
  thread_local struct {
    CommandBuffer* buffer;
    VkCommandBuffer handle;
    uint64_t removals;
  } last;
  if (last.handle == handle && last.removals == removals) return last.buffer;
  const std::shared_lock lock(TheRegister().mutex);
  const auto found = TheRegister().all.find(handle);
  if (found == TheRegister().all.end()) return nullptr;
  last = {found->second.get(), handle, removals};
  return last.buffer;
}

}  // namespace hookline::vulkan
