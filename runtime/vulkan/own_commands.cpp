#include "own_commands.h"

namespace hookline::vulkan {

std::vector<VkCommandBuffer> OwnCommandPool::Make() {
  const VkCommandPoolCreateInfo pool_info = {
      VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
      VK_COMMAND_POOL_CREATE_TRANSIENT_BIT | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
      family_};
  VkCommandPool pool = pool_;
  if (pool == VK_NULL_HANDLE &&
      device_.vk.vkCreateCommandPool(device_.handle, &pool_info, nullptr, &pool) != VK_SUCCESS) {
    return {};
  }
  pool_ = pool;
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  if (device_.vk.vkAllocateCommandBuffers(device_.handle, &info, &commands) != VK_SUCCESS)
    return {};
  // The layers below find their own state through it, and only the loader can fill it in.
  device_.traits.set_loader_data(device_.handle, commands);
  return {commands};
}

VkCommandBuffer OwnCommands::Get() {
  if (loan_ != nullptr) return *loan_;
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Pool<VkCommandBuffer>::Loan loan = pool_.buffers_.Borrow();
  if (loan == nullptr || pool_.device_.vk.vkBeginCommandBuffer(*loan, &begin) != VK_SUCCESS)
    return VK_NULL_HANDLE;
  loan_ = std::move(loan);
  return *loan_;
}

Pool<VkCommandBuffer>::Loan OwnCommands::End() {
  Pool<VkCommandBuffer>::Loan loan = std::move(loan_);
  return loan != nullptr && pool_.device_.vk.vkEndCommandBuffer(*loan) == VK_SUCCESS ? loan
                                                                                     : nullptr;
}

}  // namespace hookline::vulkan
