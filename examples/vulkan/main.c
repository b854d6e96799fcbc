/* A small Vulkan program with planted faults, for `hookline record --gpu` to find.
   Usage: scene [FRAMES [hang]] */
#include <stdlib.h>
#include <unistd.h>

#include "window.h"

static void record_particles(const struct Gpu* gpu, VkCommandBuffer commands, uint32_t groups) {
  begin_label(gpu, commands, "particles");
  spin(gpu, commands, groups, 2000);
  end_label(gpu, commands);
  /* Fault: one barrier could do the work of both. */
  barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_VERTEX_SHADER_BIT);
  barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT);
}

static void record_scene(const struct Gpu* gpu, VkCommandBuffer commands, VkRenderPass pass,
                         VkFramebuffer target, VkPipeline pipeline) {
  begin_label(gpu, commands, "scene");
  vkCmdBeginRenderPass(commands,
                       INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = pass,
                            target, {{0, 0}, {SIZE, SIZE}}, 1, &(VkClearValue){0}),
                       VK_SUBPASS_CONTENTS_INLINE);
  begin_label(gpu, commands, "terrain");
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  draw_grid(gpu, commands, 20, 1);
  end_label(gpu, commands);

  begin_label(gpu, commands, "forest");
  /* Fault: it is bound already. */
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  /* Fault: nearly all of it is off the screen. */
  draw_grid(gpu, commands, 60, 10);
  end_label(gpu, commands);
  vkCmdEndRenderPass(commands);
  end_label(gpu, commands);
}

int main(int argc, char** argv) {
  const int frames = argc > 1 ? atoi(argv[1]) : 300;
  const struct Gpu gpu = open_gpu(1);
  name(&gpu, VK_OBJECT_TYPE_QUEUE, gpu.queue, "graphics");
  VkRenderPass pass = make_pass(&gpu, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, NULL);
  name(&gpu, VK_OBJECT_TYPE_RENDER_PASS, pass, "main");
  VkPipeline pipeline = make_grid_pipeline(&gpu, pass, "grid");
  const struct Window window = open_window(&gpu, pass);
  VkCommandBuffer commands = make_commands(&gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY, "frame");
  VkSemaphore acquired;
  CHECK(vkCreateSemaphore(gpu.device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO), NULL,
                          &acquired));

  for (int frame = 0; frame <= frames; ++frame) {
    /* Faults: a slow frame on the CPU, one on the GPU and, if asked for, a shader that runs on. */
    if (frame % 100 == 20) usleep(150000);
    const uint32_t groups = argc > 2 && frame == frames ? 20000 : frame % 100 == 30 ? 500 : 2;

    uint32_t image;
    CHECK(vkAcquireNextImageKHR(gpu.device, window.swapchain, UINT64_MAX, acquired, VK_NULL_HANDLE,
                                &image));
    CHECK(
        vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)));
    record_particles(&gpu, commands, groups);
    record_scene(&gpu, commands, pass, window.targets[image], pipeline);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkQueueSubmit(gpu.queue, 1,
                        INFO(VkSubmitInfo, SUBMIT_INFO, .waitSemaphoreCount = 1, &acquired,
                             &(VkFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}, 1, &commands),
                        VK_NULL_HANDLE));
    /* Fault: a fence for each of two frames would let the CPU work on. */
    CHECK(vkQueueWaitIdle(gpu.queue));
    CHECK(vkQueuePresentKHR(gpu.queue, INFO(VkPresentInfoKHR, PRESENT_INFO_KHR, .swapchainCount = 1,
                                            &window.swapchain, &image)));
  }

  CHECK(vkDeviceWaitIdle(gpu.device));
  vkDestroySemaphore(gpu.device, acquired, NULL);
  close_window(&gpu, &window);
  vkDestroyPipeline(gpu.device, pipeline, NULL);
  vkDestroyRenderPass(gpu.device, pass, NULL);
  close_gpu(&gpu);
  vkDestroyInstance(gpu.instance, NULL);
  return 0;
}
