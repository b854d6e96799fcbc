#include "resources.h"

#include <optional>

namespace hookline::vulkan {
namespace {

std::optional<uint32_t> ChooseMemory(const VkPhysicalDeviceMemoryProperties& memory,
                                     uint32_t allowed) {
  constexpr VkFlags kCoherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (const VkFlags wanted : {kCoherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, kCoherent}) {
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      if ((allowed >> i & 1) != 0 && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
        return i;
    }
  }
  return std::nullopt;
}

}  // namespace

Resources::Resources(const Functions& vk, VkDevice device,
                     const VkPhysicalDeviceMemoryProperties& memory)
    : vk_(vk), device_(device), memory_types_(memory) {}

Resources::~Resources() {
  for (const std::vector<VkQueryPool>& pools : query_pools_) {
    for (VkQueryPool pool : pools) vk_.vkDestroyQueryPool(device_, pool, nullptr);
  }
  for (VkFence fence : fences_.all()) vk_.vkDestroyFence(device_, fence, nullptr);
  for (const auto& [buffer, memory] : buffers_) {
    vk_.vkDestroyBuffer(device_, buffer, nullptr);
    vk_.vkFreeMemory(device_, memory, nullptr);
  }
}

Pool<VkFence>::Loan Resources::BorrowFence() {
  Pool<VkFence>::Loan fence = fences_.Borrow();
  return fence != nullptr && vk_.vkResetFences(device_, 1, &*fence) == VK_SUCCESS ? fence : nullptr;
}

void Resources::WriteMark(VkCommandBuffer commands, const Page& page, uint32_t mark) const {
  const auto barrier = [&](VkPipelineStageFlags before, VkPipelineStageFlags after) {
    vk_.vkCmdPipelineBarrier(commands, before, after, 0, 0, nullptr, 0, nullptr, 0, nullptr);
  };
  barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
  vk_.vkCmdFillBuffer(commands, page.buffer, page.offset, sizeof mark, mark);
  PublishPages(commands);
  barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void Resources::PublishPages(VkCommandBuffer commands) const {
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_TRANSFER_WRITE_BIT,
                                   VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
  vk_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                           VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1,
                           &barrier, 0, nullptr, 0, nullptr);
}

std::vector<Page> Resources::MakePages() {
  constexpr size_t kPages = 256;
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = kPages * Page::kBytes,
                                   .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  if (vk_.vkCreateBuffer(device_, &info, nullptr, &buffer) != VK_SUCCESS) return {};
  VkMemoryRequirements needs{};
  vk_.vkGetBufferMemoryRequirements(device_, buffer, &needs);
  const std::optional<uint32_t> type = ChooseMemory(memory_types_, needs.memoryTypeBits);
  const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                           needs.size, type.value_or(0)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void* mapped = nullptr;
  if (!type || vk_.vkAllocateMemory(device_, &allocation, nullptr, &memory) != VK_SUCCESS) {
    memory = VK_NULL_HANDLE;
  }
  if (memory == VK_NULL_HANDLE ||
      vk_.vkBindBufferMemory(device_, buffer, memory, 0) != VK_SUCCESS ||
      vk_.vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped) != VK_SUCCESS) {
    vk_.vkDestroyBuffer(device_, buffer, nullptr);
    vk_.vkFreeMemory(device_, memory, nullptr);
    return {};
  }
  buffers_.emplace_back(buffer, memory);
  std::vector<Page> pages;
  for (size_t offset = 0; offset < info.size; offset += Page::kBytes) {
    pages.push_back({buffer, offset, static_cast<uint64_t*>(mapped) + (offset / sizeof(uint64_t))});
  }
  return pages;
}

std::vector<VkFence> Resources::MakeFence() {
  const VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  if (vk_.vkCreateFence(device_, &info, nullptr, &fence) != VK_SUCCESS) return {};
  return {fence};
}

std::vector<Queries> Resources::MakeQueries(QueryKind kind) {
  constexpr uint32_t kBlocks = 32;
  VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = kBlocks * Queries::kCount};
  if (kind == QueryKind::kStatistics) {
    info.queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS;
    info.pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_CLIPPING_INVOCATIONS_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT |
                              VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT;
  }
  VkQueryPool pool = VK_NULL_HANDLE;
  if (vk_.vkCreateQueryPool(device_, &info, nullptr, &pool) != VK_SUCCESS) return {};
  query_pools_[static_cast<size_t>(kind)].push_back(pool);
  std::vector<Queries> blocks(kBlocks);
  for (uint32_t i = 0; i < kBlocks; ++i) blocks[i] = {pool, i * Queries::kCount};
  return blocks;
}

}  // namespace hookline::vulkan
