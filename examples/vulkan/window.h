/* An X window with a swapchain. */
#ifndef WINDOW_H
#define WINDOW_H

#include <xcb/xcb.h>

#include "gpu.h"

#define MOST_IMAGES 8

struct Window {
  xcb_connection_t* server;
  VkSurfaceKHR surface;
  VkSwapchainKHR swapchain;
  uint32_t image_count;
  VkImageView views[MOST_IMAGES];
  VkFramebuffer targets[MOST_IMAGES];
};

struct Window open_window(const struct Gpu* gpu, VkRenderPass pass);
void close_window(const struct Gpu* gpu, const struct Window* window);

#endif
