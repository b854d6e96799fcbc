#include "segments.h"

#include <algorithm>

#include "command_buffer.h"

namespace hookline::vulkan {

std::vector<Segment> Segmenter::Split(std::span<const VkCommandBuffer> handles) {
  std::vector<Segment> segments;
  bool is_suspended = false;
  for (VkCommandBuffer handle : handles) {
    const CommandBuffer* buffer = CommandBuffer::Find(handle);
    Execution next = {handle, buffer != nullptr ? buffer->Title() : "commands",
                      buffer != nullptr ? buffer->recording() : std::make_shared<Recording>()};
    const Recording& recording = *next.recording;
    const auto needs_own = [&](const std::vector<Execution>& earlier) {
      return recording.is_opaque || earlier.back().recording->is_opaque ||
             std::ranges::count(earlier, handle, &Execution::handle) != 0;
    };
    if (segments.empty() || (!is_suspended && needs_own(segments.back().executions)))
      segments.emplace_back();
    is_suspended = recording.ends_suspended || (is_suspended && !recording.begins_resumed);
    recording.ForEach([this](const Recording& each) {
      if (each.was_submitted.exchange(true))
        device_.speculation_left += each.speculation.exchange(0);
    });
    segments.back().executions.push_back(std::move(next));
  }
  return segments;
}

void Segmenter::Enclose(Segment& segment) {
  std::vector<Pool<VkCommandBuffer>::Loan> own = {commands_.Borrow(), commands_.Borrow()};
  Pool<Page>::Loan mark = device_.resources.BorrowPage();
  if (own[0] == nullptr || own[1] == nullptr || mark == nullptr) return;
  mark->words[0] = Segment::kNotBegun;
  segment.mark = std::move(mark);
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  const auto record = [&](VkCommandBuffer commands, auto contents) {
    if (device_.vk.vkBeginCommandBuffer(commands, &begin) != VK_SUCCESS) return false;
    (this->*contents)(commands, segment);
    return device_.vk.vkEndCommandBuffer(commands) == VK_SUCCESS;
  };
  if (record(*own[0], &Segmenter::RecordOpening) && record(*own[1], &Segmenter::RecordClosing)) {
    segment.own_commands = std::move(own);
  } else {
    segment = {.executions = std::move(segment.executions)};
  }
}

// Resetting after the copy would spare this one, but the validation layer cannot follow a reset
// from one submission to the next.
void Segmenter::RecordOpening(VkCommandBuffer commands, Segment& segment) {
  const Functions& vk = device_.vk;
  bool has_opaque = false;
  for (const Execution& execution : segment.executions) {
    has_opaque |= execution.recording->is_opaque;
    execution.recording->ForEach([&](const Recording& recording) {
      for (const QueryBlock& block : recording.blocks)
        vk.vkCmdResetQueryPool(commands, *block.pool, 0, block.used);
      if (recording.last_breadcrumb != 0)
        device_.resources.WriteMark(commands, *recording.breadcrumbs, 0);
    });
  }
  device_.resources.WriteMark(commands, *segment.mark, Segment::kBegun);
  device_.resources.PublishPages(commands);

  auto pool = has_opaque ? device_.resources.BorrowQueries(QueryKind::kTimestamp) : nullptr;
  if (pool == nullptr) return;
  vk.vkCmdResetQueryPool(commands, *pool, 0, 2);
  segment.outside = std::make_shared<Recording>();
  segment.outside->blocks.push_back({QueryKind::kTimestamp, std::move(pool)});
  device_.WriteTimestamp(commands, *segment.outside, 1);
}

// The copy waits for the batch's queries, which keeps the next batch from overlapping it. Reading
// from the CPU instead would race with the next use, and on llvmpipe waits for the whole device.
void Segmenter::RecordClosing(VkCommandBuffer commands, Segment& segment) {
  const auto copy_results = [&](const Recording& recording) {
    for (const QueryBlock& block : recording.blocks) {
      Pool<Page>::Loan page = device_.resources.BorrowPage();
      if (page == nullptr) continue;
      const size_t stride = WordsOf(block.kind) * sizeof(uint64_t);
      for (const auto& [first, count] : block.runs) {
        device_.vk.vkCmdCopyQueryPoolResults(commands, *block.pool, first, count, page->buffer,
                                             page->offset + (first * stride), stride,
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
      }
      segment.pages[&block] = std::move(page);
    }
  };
  if (segment.outside != nullptr) {
    device_.WriteTimestamp(commands, *segment.outside, 1);
    copy_results(*segment.outside);
  }
  for (const Execution& execution : segment.executions) execution.recording->ForEach(copy_results);
  device_.resources.WriteMark(commands, *segment.mark, Segment::kEnded);
  device_.resources.PublishPages(commands);
}

std::vector<VkCommandBuffer> Segmenter::MakeCommands() {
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

}  // namespace hookline::vulkan
