/* What the programs that never present share. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <poll.h>
#include <stddef.h>
#include <unistd.h>

#include "../../../examples/vulkan/gpu.h"

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define SECONDARY VK_COMMAND_BUFFER_LEVEL_SECONDARY
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define IN_PASS VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT
#define ALL VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define DANGLING ((void*)8)

static struct Gpu gpu;
static VkFence fence;

/* A primary's inheritance info is never read, so it may dangle. */
static VkCommandBuffer begin(const char* text, VkFlags usage,
                             const VkCommandBufferInheritanceInfo* inherited) {
  VkCommandBuffer commands = make_commands(&gpu, inherited != NULL ? SECONDARY : PRIMARY, text);
  CHECK(vkBeginCommandBuffer(
      commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = usage,
                     .pInheritanceInfo = inherited != NULL ? inherited : DANGLING)));
  return commands;
}

static VkCommandBuffer end(VkCommandBuffer commands) {
  CHECK(vkEndCommandBuffer(commands));
  return commands;
}

static void submit(VkQueue queue, uint32_t count, const VkCommandBuffer* commands, VkFence signal) {
  CHECK(vkQueueSubmit(
      queue, 1,
      INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = count, .pCommandBuffers = commands),
      signal));
}

static void await(void) {
  CHECK(vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, UINT64_MAX));
  CHECK(vkResetFences(gpu.device, 1, &fence));
}

static VkCommandBuffer spin_alone(VkCommandBuffer commands, const char* text) {
  begin_label(&gpu, commands, text);
  spin(&gpu, commands, 1, 5000);
  end_label(&gpu, commands);
  return end(commands);
}

static int input_has_ended(int patience_ms) {
  return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, patience_ms) != 0;
}

static VkFence make_fence(VkFlags flags) {
  VkFence made;
  CHECK(vkCreateFence(gpu.device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, .flags = flags), NULL,
                      &made));
  return made;
}

static void start(void) {
  gpu = open_gpu(0);
  fence = make_fence(0);
}

#endif
