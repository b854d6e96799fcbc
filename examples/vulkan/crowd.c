/* Records thousands of small draws anew for each frame, in secondary command buffers under labels,
   with two frames in flight. Usage: crowd [FRAMES] */
#include <stdio.h>
#include <stdlib.h>

#include "window.h"

enum { kInFlight = 2, kGroups = 8, kDrawsPerGroup = 500 };

struct Frame {
  VkCommandBuffer primary;
  VkCommandBuffer groups[kGroups];
  VkSemaphore acquired;
  VkFence done;
};

static VkSemaphore make_semaphore(const struct Gpu* gpu) {
  VkSemaphore semaphore;
  CHECK(vkCreateSemaphore(gpu->device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO), NULL,
                          &semaphore));
  return semaphore;
}

static struct Frame make_frame(const struct Gpu* gpu) {
  struct Frame frame = {make_commands(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, "frame"),
                        .acquired = make_semaphore(gpu)};
  for (int i = 0; i < kGroups; ++i)
    frame.groups[i] = make_commands(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY, "group");
  CHECK(vkCreateFence(
      gpu->device,
      INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT), NULL,
      &frame.done));
  return frame;
}

static void record_group(const struct Gpu* gpu, VkCommandBuffer commands, int group,
                         VkRenderPass pass, VkPipeline pipeline) {
  CHECK(vkBeginCommandBuffer(
      commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT |
                              VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                     INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO,
                          .renderPass = pass))));
  char label[32];
  snprintf(label, sizeof label, "group %d", group);
  begin_label(gpu, commands, label);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  for (int half = 0; half < 2; ++half) {
    begin_label(gpu, commands, half ? "far" : "near");
    for (int i = 0; i < kDrawsPerGroup / 2; ++i) draw_grid(gpu, commands, 2, half ? 0.05F : 0.1F);
    end_label(gpu, commands);
  }
  end_label(gpu, commands);
  CHECK(vkEndCommandBuffer(commands));
}

static void record_frame(const struct Gpu* gpu, const struct Frame* frame, VkRenderPass pass,
                         VkFramebuffer target, VkPipeline pipeline) {
  for (int i = 0; i < kGroups; ++i) record_group(gpu, frame->groups[i], i, pass, pipeline);
  CHECK(vkBeginCommandBuffer(frame->primary,
                             INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                  .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)));
  begin_label(gpu, frame->primary, "crowd");
  vkCmdBeginRenderPass(frame->primary,
                       INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass,
                            target, {{0, 0}, {SIZE, SIZE}}, 1, &(VkClearValue){0}),
                       VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  vkCmdExecuteCommands(frame->primary, kGroups, frame->groups);
  vkCmdEndRenderPass(frame->primary);
  end_label(gpu, frame->primary);
  CHECK(vkEndCommandBuffer(frame->primary));
}

int main(int argc, char** argv) {
  const int count = argc > 1 ? atoi(argv[1]) : 300;
  const struct Gpu gpu = open_gpu(1);
  VkRenderPass pass = make_pass(&gpu, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, NULL);
  VkPipeline pipeline = make_grid_pipeline(&gpu, pass, "grid");
  const struct Window window = open_window(&gpu, pass);
  struct Frame frames[kInFlight];
  for (int i = 0; i < kInFlight; ++i) frames[i] = make_frame(&gpu);
  VkSemaphore drawn[MOST_IMAGES];
  for (uint32_t i = 0; i < window.image_count; ++i) drawn[i] = make_semaphore(&gpu);

  for (int i = 0; i < count; ++i) {
    const struct Frame* frame = &frames[i % kInFlight];
    CHECK(vkWaitForFences(gpu.device, 1, &frame->done, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(gpu.device, 1, &frame->done));
    uint32_t image;
    CHECK(vkAcquireNextImageKHR(gpu.device, window.swapchain, UINT64_MAX, frame->acquired,
                                VK_NULL_HANDLE, &image));
    record_frame(&gpu, frame, pass, window.targets[image], pipeline);
    CHECK(vkQueueSubmit(
        gpu.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .waitSemaphoreCount = 1, &frame->acquired,
             &(VkFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}, 1, &frame->primary, 1, &drawn[image]),
        frame->done));
    CHECK(vkQueuePresentKHR(
        gpu.queue, INFO(VkPresentInfoKHR, PRESENT_INFO_KHR, .waitSemaphoreCount = 1, &drawn[image],
                        1, &window.swapchain, &image)));
  }
  CHECK(vkDeviceWaitIdle(gpu.device));
  return 0;
}
