/* A layer that lies under all the others, and prints at exit how much of what could hold up a GPU
   reached the driver. It aborts on what would corrupt a driver or give a wrong result.

   $COUNTING_DRIVER may be `llvmpipe`; `hardware`, to hide that; or `old`, to hide
   VK_EXT_host_query_reset too. $COUNTING_HABIT may be `lags`, so that the main thread's work ends
   only once it is waited for; `lingers`, to be slow in submits and reads; `dawdles`, to be slow to
   begin a command buffer; or `forgets`, to have no results. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lagging_work.h"
#include "test_layer.h"

static atomic_int query_waits, other_waits, barriers, submits, buffers, host_reads;
static atomic_int is_torn_down, is_reading, beginners;
/* lavapipe uses the queue to read queries. This also lets threads submit at once. */
static pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER;
static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkEnumerateDeviceExtensionProperties real_extensions;

#define WITH_QUEUE(call)            \
  pthread_mutex_lock(&queue_mutex); \
  const VkResult result = call;     \
  pthread_mutex_unlock(&queue_mutex)

static int is_set(const char* variable, const char* value) {
  const char* wanted = getenv(variable);
  return wanted != NULL && strcmp(wanted, value) == 0;
}

static int poses_as(const char* driver) { return is_set("COUNTING_DRIVER", driver); }
static int has_habit(const char* habit) { return is_set("COUNTING_HABIT", habit); }

static void forbid(int is_so, const char* what) {
  if (!is_so) return;
  fprintf(stderr, "forbidden: %s\n", what);
  abort();
}

static void linger(void) {
  if (has_habit("lingers")) usleep(150000);
}

__attribute__((destructor)) static void print_counts(void) {
  printf("%d query waits, %d other waits, %d barriers; %s on the host, %d submits of %d buffers\n",
         query_waits, other_waits, barriers, host_reads ? "reads" : "nothing", submits, buffers);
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

static VkResult on_BeginCommandBuffer(VkCommandBuffer commands,
                                      const VkCommandBufferBeginInfo* info) {
  /* The program records on one thread and has one queue, so these would share a pool. */
  forbid(beginners++ != 0 && has_habit("dawdles"), "two threads in a command pool");
  if (has_habit("dawdles")) usleep(1000);
  --beginners;
  forget_uses(commands);
  return NEXT(vkBeginCommandBuffer)(commands, info);
}

static void on_CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                 uint32_t count) {
  add_use((struct Use){commands, kReset, {pool, first, count}});
  NEXT(vkCmdResetQueryPool)(commands, pool, first, count);
}

static void on_CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage,
                                 VkQueryPool pool, uint32_t query) {
  add_use((struct Use){commands, kWrite, {pool, query, 1}});
  NEXT(vkCmdWriteTimestamp)(commands, stage, pool, query);
}

static void on_ResetQueryPoolEXT(VkDevice device, VkQueryPool pool, uint32_t first,
                                 uint32_t count) {
  forbid(is_to_come(kWrite, (struct Range){pool, first, count}), "a reset of queries in use");
  NEXT(vkResetQueryPoolEXT)(device, pool, first, count);
}

static void on_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                       uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                       VkDeviceSize stride, VkQueryResultFlags flags) {
  query_waits += (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  NEXT(vkCmdCopyQueryPoolResults)(commands, pool, first, count, buffer, offset, stride, flags);
}

static VkResult on_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first,
                                       uint32_t count, size_t bytes, void* data,
                                       VkDeviceSize stride, VkQueryResultFlags flags) {
  const struct Range range = {pool, first, count};
  forbid(is_torn_down, "a read after the driver's end");
  forbid(is_to_come(kReset, range), "a read of an earlier run's results");
  ++host_reads;
  query_waits += (flags & VK_QUERY_RESULT_WAIT_BIT) != 0;
  if (has_habit("forgets") || is_to_come(kWrite, range)) return VK_NOT_READY;
  is_reading = 1;
  linger();
  WITH_QUEUE(NEXT(vkGetQueryPoolResults)(device, pool, first, count, bytes, data, stride, flags));
  is_reading = 0;
  return result;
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

static VkResult on_GetFenceStatus(VkDevice device, VkFence fence) {
  return is_held_back(fence) ? VK_NOT_READY : NEXT(vkGetFenceStatus)(device, fence);
}

static VkResult on_WaitForFences(VkDevice device, uint32_t count, const VkFence* fences,
                                 VkBool32 all, uint64_t timeout) {
  other_waits += timeout != 0;
  const VkResult result = NEXT(vkWaitForFences)(device, count, fences, all, timeout);
  for (uint32_t i = 0; result == VK_SUCCESS && i < count; ++i) end_work_up_to(fences[i]);
  return result;
}

static VkResult on_QueueWaitIdle(VkQueue queue) {
  ++other_waits;
  WITH_QUEUE(NEXT(vkQueueWaitIdle)(queue));
  end_all_work();
  return result;
}

static VkResult on_DeviceWaitIdle(VkDevice device) {
  ++other_waits;
  WITH_QUEUE(NEXT(vkDeviceWaitIdle)(device));
  end_all_work();
  return result;
}

static void tear_down(void) { is_torn_down = 1; }

/* Like a driver, it makes something on first use that `exit` destroys. */
static void count_submit(VkFence fence) {
  forbid(is_torn_down, "a submit after the driver's end");
  forbid(is_reading && poses_as("llvmpipe"), "a submit during a read");
  if (submits++ == 0) atexit(tear_down);
  if (has_habit("lags") && gettid() == getpid()) hold_back(fence);
}

static void count_buffer(VkCommandBuffer commands) {
  ++buffers;
  if (has_habit("lags") && gettid() == getpid()) hold_back_uses(commands);
}

static VkResult on_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                               VkFence fence) {
  count_submit(fence);
  for (const VkSubmitInfo* batch = batches; batch != batches + count; ++batch) {
    for (uint32_t i = 0; i < batch->commandBufferCount; ++i)
      count_buffer(batch->pCommandBuffers[i]);
  }
  WITH_QUEUE(NEXT(vkQueueSubmit)(queue, count, batches, fence));
  if (!poses_as("llvmpipe")) linger();
  return result;
}

static VkResult on_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* batches,
                                VkFence fence) {
  count_submit(fence);
  for (const VkSubmitInfo2* batch = batches; batch != batches + count; ++batch) {
    for (uint32_t i = 0; i < batch->commandBufferInfoCount; ++i)
      count_buffer(batch->pCommandBufferInfos[i].commandBuffer);
  }
  WITH_QUEUE(NEXT(vkQueueSubmit2)(queue, count, batches, fence));
  return result;
}

static PFN_vkVoidFunction own(const char* name) {
  OWN(BeginCommandBuffer);
  OWN(CmdCopyQueryPoolResults);
  OWN(CmdPipelineBarrier);
  OWN(CmdPipelineBarrier2);
  OWN(CmdResetQueryPool);
  OWN(CmdWriteTimestamp);
  OWN(CreateDevice);
  OWN(DeviceWaitIdle);
  OWN(EnumerateDeviceExtensionProperties);
  OWN(GetFenceStatus);
  OWN(GetPhysicalDeviceProperties);
  OWN(GetQueryPoolResults);
  OWN(QueueSubmit);
  OWN(QueueSubmit2);
  OWN(QueueWaitIdle);
  OWN(ResetQueryPoolEXT);
  OWN(WaitForFences);
  return NULL;
}
