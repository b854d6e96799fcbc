/* Preloaded into a Vulkan program that submits once a frame, so that it runs in turns. It reads a
   number of frames from standard input, lets them run, and prints the seconds that they took. At
   the input's end the program exits. */
#define _GNU_SOURCE
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vulkan/vulkan_core.h>

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + ((double)now.tv_nsec / 1e9);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  static PFN_vkQueueSubmit next;
  static long frames_left;
  static double start_s;
  if (frames_left == 0) {
    if (next != NULL) dprintf(1, "%.9f\n", now_s() - start_s);
    next = (PFN_vkQueueSubmit)dlsym(RTLD_NEXT, "vkQueueSubmit");
    char line[32];
    if (fgets(line, sizeof line, stdin) == NULL) exit(0);
    frames_left = strtol(line, NULL, 10);
    start_s = now_s();
  }
  --frames_left;
  return next(queue, count, batches, fence);
}
