#include "window.h"

#include <stdlib.h>
#include <vulkan/vulkan_xcb.h>

struct Window open_window(const struct Gpu* gpu, VkRenderPass pass) {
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

void close_window(const struct Gpu* gpu, const struct Window* window) {
  for (uint32_t i = 0; i < window->image_count; ++i) {
    vkDestroyFramebuffer(gpu->device, window->targets[i], NULL);
    vkDestroyImageView(gpu->device, window->views[i], NULL);
  }
  vkDestroySwapchainKHR(gpu->device, window->swapchain, NULL);
  vkDestroySurfaceKHR(gpu->instance, window->surface, NULL);
  xcb_disconnect(window->server);
}
