/* A layer that lies under all the others, and prints at exit how much of what could hold up a GPU
   reached the driver. $COUNTING_DRIVER may be `hardware`, to hide that it is llvmpipe, or `old`, to
   hide VK_EXT_host_query_reset too, or `forgetful`, to have no results until a second submit. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "test_layer.h"

static atomic_int waits, barriers, submits, buffers, host_reads, is_torn_down;
/* lavapipe uses the queue to read queries. */
static pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER;
static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkEnumerateDeviceExtensionProperties real_extensions;

#define WITH_QUEUE(call)              \
  pthread_mutex_lock(&queue_mutex);   \
  const VkResult result = call;       \
  pthread_mutex_unlock(&queue_mutex); \
  return result

static int poses_as(const char* driver) {
  const char* wanted = getenv("COUNTING_DRIVER");
  return wanted != NULL && strcmp(wanted, driver) == 0;
}

__attribute__((destructor)) static void print_counts(void) {
  printf("%d waits, %d barriers, %s on the host, %d submits of %d buffers\n", waits, barriers,
         host_reads ? "reads" : "nothing", submits, buffers);
}

static void after_create_instance(void) {
  real_properties = (PFN_vkGetPhysicalDeviceProperties)next_for_instance(
      the_instance, "vkGetPhysicalDeviceProperties");
  real_extensions = (PFN_vkEnumerateDeviceExtensionProperties)next_for_instance(
      the_instance, "vkEnumerateDeviceExtensionProperties");
}

static void on_GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                           VkPhysicalDeviceProperties* properties) {
  real_properties(physical, properties);
  if (!poses_as("llvmpipe")) properties->deviceName[0] = '_';
}

static VkResult on_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char* layer,
                                                      uint32_t* count, VkExtensionProperties* all) {
  const VkResult result = real_extensions(physical, layer, count, all);
  for (uint32_t i = 0; poses_as("old") && all != NULL && i < *count; ++i) {
    if (strcmp(all[i].extensionName, "VK_EXT_host_query_reset") == 0) all[i].extensionName[0] = '_';
  }
  return result;
}

static VkResult on_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkDevice* device) {
  return create_device(physical, info, allocator, device);
}

static void on_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                       uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                       VkDeviceSize stride, VkQueryResultFlags flags) {
  waits += (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  NEXT(vkCmdCopyQueryPoolResults)(commands, pool, first, count, buffer, offset, stride, flags);
}

static VkResult on_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                       uint32_t count, size_t bytes, void* data,
                                       VkDeviceSize stride, VkQueryResultFlags flags) {
  if (is_torn_down) abort();
  ++host_reads;
  if (poses_as("forgetful") && submits == 1) return VK_NOT_READY;
  waits += (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  WITH_QUEUE(NEXT(vkGetQueryPoolResults)(device, pool, first, count, bytes, data, stride, flags));
}

static void on_CmdPipelineBarrier(VkCommandBuffer commands, VkFlags before, VkFlags after,
                                  VkFlags flags, uint32_t memory_count,
                                  const VkMemoryBarrier* memory, uint32_t buffer_count,
                                  const VkBufferMemoryBarrier* buffer, uint32_t image_count,
                                  const VkImageMemoryBarrier* image) {
  ++barriers;
  NEXT(vkCmdPipelineBarrier)(commands, before, after, flags, memory_count, memory, buffer_count,
                             buffer, image_count, image);
}

static void on_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo* info) {
  ++barriers;
  NEXT(vkCmdPipelineBarrier2)(commands, info);
}

static void tear_down(void) { is_torn_down = 1; }

/* Like a driver, it makes something on first use that `exit` destroys. */
static VkResult on_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                               VkFence fence) {
  if (is_torn_down) abort();
  if (submits++ == 0) atexit(tear_down);
  for (uint32_t i = 0; i < count; ++i) buffers += (int)batches[i].commandBufferCount;
  WITH_QUEUE(NEXT(vkQueueSubmit)(queue, count, batches, fence));
}

static PFN_vkVoidFunction own(const char* name) {
  OWN(CmdCopyQueryPoolResults);
  OWN(CmdPipelineBarrier);
  OWN(CmdPipelineBarrier2);
  OWN(CreateDevice);
  OWN(EnumerateDeviceExtensionProperties);
  OWN(GetPhysicalDeviceProperties);
  OWN(GetQueryPoolResults);
  OWN(QueueSubmit);
  return NULL;
}
