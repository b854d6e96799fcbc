// The commands that open or close a zone, or change what the layer may add after them.

#include "command_buffer.h"

namespace hookline::vulkan {
namespace {

std::span<const VkCommandBuffer> SecondariesOf(const Call& call) {
  const auto& execute = call.As<args::vkCmdExecuteCommands>();
  return {execute.pCommandBuffers, execute.commandBufferCount};
}

const VkRenderingInfo& RenderingOf(const Call& call) {
  return *call.As<args::vkCmdBeginRendering>().pRenderingInfo;
}

// What an object without a name is called, and what follows the name of one that has.
std::string Titled(const std::string& name, const char* noun) {
  return name.empty() ? noun : name + " " + noun;
}

}  // namespace

void CommandBuffer::Before(const Call& call) {
  switch (call.info().effect) {
    case Command::vkCmdBeginDebugUtilsLabelEXT:
      return Mark(Step::Kind::kOpenLabel,
                  CutText(call.As<args::vkCmdBeginDebugUtilsLabelEXT>().pLabelInfo->pLabelName));
    case Command::vkCmdBeginRenderPass:
      return OpenPass(*call.As<args::vkCmdBeginRenderPass>().pRenderPassBegin);
    case Command::vkCmdBeginRenderPass2:
      return OpenPass(*call.As<args::vkCmdBeginRenderPass2>().pRenderPassBegin);
    case Command::vkCmdBeginRendering:
      if ((RenderingOf(call).flags & VK_RENDERING_RESUMING_BIT) != 0) Resume();
      return Mark(Step::Kind::kOpenPass, "render pass");
    case Command::vkCmdEndRendering:
      if (place_.will_suspend) Timestamp();
      return;
    case Command::vkCmdExecuteCommands:
      for (VkCommandBuffer handle : SecondariesOf(call)) {
        const CommandBuffer* secondary = Find(handle);
        if (secondary == nullptr || !secondary->place_.has_work) continue;
        if (secondary->recording_->begins_resumed) Resume();
        break;
      }
      Timestamp();
      return;
    default:
      return;
  }
}

// Straight after a command that does work.
void CommandBuffer::Follow(const Call& call) {
  const auto count_statistics = [this](VkQueryPool handle, bool is_on) {
    const std::shared_ptr pool = device_.objects.Find(VK_OBJECT_TYPE_QUERY_POOL, handle);
    if (pool != nullptr && pool->counts_statistics) place_.program_counts_statistics = is_on;
  };
  switch (call.info().effect) {
    case Command::vkCmdBeginRenderPass:
      return EnterSubpass(0, call.As<args::vkCmdBeginRenderPass>().contents);
    case Command::vkCmdBeginRenderPass2:
      return EnterSubpass(0, call.As<args::vkCmdBeginRenderPass2>().pSubpassBeginInfo->contents);
    case Command::vkCmdNextSubpass:
      return EnterSubpass(place_.subpass + 1, call.As<args::vkCmdNextSubpass>().contents);
    case Command::vkCmdNextSubpass2:
      return EnterSubpass(place_.subpass + 1,
                          call.As<args::vkCmdNextSubpass2>().pSubpassBeginInfo->contents);
    case Command::vkCmdBeginRendering: {
      const VkRenderingFlags flags = RenderingOf(call).flags;
      place_.is_in_pass = true;
      place_.view_mask = RenderingOf(call).viewMask;
      place_.takes_only_secondaries =
          (flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) != 0;
      place_.will_suspend = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
      recording_->ends_suspended = device_.traits.ends_passes_unseen && place_.will_suspend;
      return;
    }
    case Command::vkCmdEndRenderPass:
    case Command::vkCmdEndRenderPass2:
    case Command::vkCmdEndRendering:
      place_.is_in_pass = place_.takes_only_secondaries = false;
      place_.view_mask = 0;
      recording_->ends_suspended = std::exchange(place_.will_suspend, false);
      return;
    case Command::vkCmdBeginQuery:
      return count_statistics(call.As<args::vkCmdBeginQuery>().queryPool, true);
    case Command::vkCmdBeginQueryIndexedEXT:
      return count_statistics(call.As<args::vkCmdBeginQueryIndexedEXT>().queryPool, true);
    case Command::vkCmdEndQuery:
      return count_statistics(call.As<args::vkCmdEndQuery>().queryPool, false);
    case Command::vkCmdEndQueryIndexedEXT:
      return count_statistics(call.As<args::vkCmdEndQueryIndexedEXT>().queryPool, false);
    default:
      return;
  }
}

void CommandBuffer::After(const Call& call) {
  switch (call.info().effect) {
    case Command::vkCmdEndDebugUtilsLabelEXT:
      return Mark(Step::Kind::kCloseLabel);
    case Command::vkCmdEndRenderPass:
    case Command::vkCmdEndRenderPass2:
    case Command::vkCmdEndRendering:
      return Mark(Step::Kind::kClosePass);
    case Command::vkCmdExecuteCommands:
      return Execute(SecondariesOf(call));
    default:
      return;
  }
}

void CommandBuffer::OpenPass(const VkRenderPassBeginInfo& info) {
  place_.pass = info.renderPass;
  Mark(Step::Kind::kOpenPass,
       Titled(device_.objects.NameOf(VK_OBJECT_TYPE_RENDER_PASS, info.renderPass), "render pass"));
}

void CommandBuffer::EnterSubpass(uint32_t index, VkSubpassContents contents) {
  place_.is_in_pass = true;
  place_.subpass = index;
  place_.view_mask = device_.objects.SubpassOf(place_.pass, index).view_mask;
  place_.takes_only_secondaries = contents != VK_SUBPASS_CONTENTS_INLINE;
}

// If it were used twice in one pass, there would be no place to reset its queries.
void CommandBuffer::Resume() {
  if (place_.has_work) return;
  recording_->begins_resumed = recording_->ends_suspended = true;
  recording_->is_opaque |= recording_->is_simultaneous;
}

void CommandBuffer::Execute(std::span<const VkCommandBuffer> handles) {
  for (VkCommandBuffer handle : handles) {
    const CommandBuffer* secondary = Find(handle);
    if (secondary == nullptr) continue;
    recording_->steps.push_back({.kind = Step::Kind::kExecute,
                                 .name = secondary->Title(),
                                 .secondary = secondary->recording_});
    recording_->secondaries.push_back(secondary->recording_.get());
    if (secondary->place_.has_work && !place_.will_suspend)
      recording_->ends_suspended = secondary->recording_->ends_suspended;
  }
  Timestamp();
}

std::string CommandBuffer::Title() const {
  return Titled(device_.objects.NameOf(VK_OBJECT_TYPE_COMMAND_BUFFER, handle_), "commands");
}

}  // namespace hookline::vulkan
