/* A small Vulkan program with planted faults, for `hookline record --gpu` to find.
   Usage: scene [FRAMES [hang]] */
#include <stdlib.h>
#include <unistd.h>
#include <xcb/xcb.h>

#include "gpu.h"

/* It needs the two above. */
#include <vulkan/vulkan_xcb.h>

#define MOST_IMAGES 8

struct Window {
  xcb_connection_t* server;
  VkSurfaceKHR surface;
  VkSwapchainKHR swapchain;
  uint32_t image_count;
  VkImageView views[MOST_IMAGES];
  VkFramebuffer targets[MOST_IMAGES];
};

static struct Window open_window(const struct Gpu* gpu, VkRenderPass pass) {
  struct Window window = {xcb_connect(NULL, NULL), .image_count = MOST_IMAGES};
  check(xcb_connection_has_error(window.server) ? VK_ERROR_UNKNOWN : VK_SUCCESS,
        "xcb_connect; set DISPLAY, or use xvfb-run");
  const xcb_screen_t* screen = xcb_setup_roots_iterator(xcb_get_setup(window.server)).data;
  const xcb_window_t id = xcb_generate_id(window.server);
  xcb_create_window(window.server, XCB_COPY_FROM_PARENT, id, screen->root, 0, 0, SIZE, SIZE, 0,
                    XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
  xcb_map_window(window.server, id);
  CHECK(vkCreateXcbSurfaceKHR(gpu->instance,
                              INFO(VkXcbSurfaceCreateInfoKHR, XCB_SURFACE_CREATE_INFO_KHR,
                                   .connection = window.server, .window = id),
                              NULL, &window.surface));
  VkSurfaceCapabilitiesKHR limits;
  CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, window.surface, &limits));
  CHECK(vkCreateSwapchainKHR(
      gpu->device,
      INFO(VkSwapchainCreateInfoKHR, SWAPCHAIN_CREATE_INFO_KHR, .surface = window.surface,
           .minImageCount = limits.minImageCount, .imageFormat = FORMAT,
           .imageExtent = {SIZE, SIZE}, .imageArrayLayers = 1,
           .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
           .preTransform = limits.currentTransform,
           .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
           .presentMode = VK_PRESENT_MODE_FIFO_KHR),
      NULL, &window.swapchain));
  VkImage images[MOST_IMAGES];
  CHECK(vkGetSwapchainImagesKHR(gpu->device, window.swapchain, &window.image_count, NULL));
  if (window.image_count > MOST_IMAGES) abort();
  CHECK(vkGetSwapchainImagesKHR(gpu->device, window.swapchain, &window.image_count, images));
  for (uint32_t i = 0; i < window.image_count; ++i) {
    window.views[i] = make_view(gpu, images[i], 1);
    CHECK(vkCreateFramebuffer(
        gpu->device,
        INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO, .renderPass = pass,
             .attachmentCount = 1, .pAttachments = &window.views[i], SIZE, SIZE, 1),
        NULL, &window.targets[i]));
  }
  return window;
}

static void close_window(const struct Gpu* gpu, const struct Window* window) {
  for (uint32_t i = 0; i < window->image_count; ++i) {
    vkDestroyFramebuffer(gpu->device, window->targets[i], NULL);
    vkDestroyImageView(gpu->device, window->views[i], NULL);
  }
  vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
  vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
  xcb_disconnect(window->server);
}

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
