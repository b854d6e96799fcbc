/* A layer that lies under all the others, and makes lavapipe more like hardware: it has two queues
   for graphics and one that can only transfer, cannot calibrate its clock, and loses the device
   once the file $QUIRKS_LOSE_DEVICE_AT exists. All the queues are lavapipe's one. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "test_layer.h"

static PFN_vkGetPhysicalDeviceQueueFamilyProperties real_families;
static VkQueue the_queue;
static void* queues[2][2];
static atomic_bool is_lost;

static void after_create_instance(void) {
  real_families = (PFN_vkGetPhysicalDeviceQueueFamilyProperties)next_for_instance(
      the_instance, "vkGetPhysicalDeviceQueueFamilyProperties");
}

static void on_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t* count,
                                                      VkQueueFamilyProperties* families) {
  *count = 1;
  if (families != NULL) {
    real_families(physical, count, families);
    families[0].queueCount = 2;
    families[1] = (VkQueueFamilyProperties){VK_QUEUE_TRANSFER_BIT, 1, 0, {1, 1, 1}};
  }
  *count = 2;
}

static VkResult on_GetPhysicalDeviceCalibrateableTimeDomainsEXT(VkPhysicalDevice physical,
                                                                uint32_t* count,
                                                                VkTimeDomainEXT* clocks) {
  (void)physical;
  *count = 1;
  if (clocks != NULL) clocks[0] = VK_TIME_DOMAIN_DEVICE_EXT;
  return VK_SUCCESS;
}

static VkResult on_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkDevice* device) {
  VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
  VkDeviceCreateInfo real = *info;
  real.queueCreateInfoCount = queue.queueCount = 1;
  real.pQueueCreateInfos = &queue;
  const VkResult result = create_device(physical, &real, allocator, device);
  NEXT(vkGetDeviceQueue)(the_device, 0, 0, &the_queue);
  return result;
}

static void on_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  queues[family][index] = *(void**)device;
  *queue = (VkQueue)&queues[family][index];
}

static VkResult on_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo* info,
                                     const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  VkCommandPoolCreateInfo real = *info;
  real.queueFamilyIndex = 0;
  return NEXT(vkCreateCommandPool)(device, &real, allocator, pool);
}

static VkResult on_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches,
                               VkFence fence) {
  (void)queue;
  return NEXT(vkQueueSubmit)(the_queue, count, batches, fence);
}

static VkResult on_WaitForFences(VkDevice device, uint32_t count, const VkFence* fences,
                                 VkBool32 all, uint64_t timeout) {
  const VkResult result = NEXT(vkWaitForFences)(device, count, fences, all, timeout);
  const char* trigger = getenv("QUIRKS_LOSE_DEVICE_AT");
  if (result == VK_TIMEOUT && trigger != NULL && access(trigger, F_OK) == 0) is_lost = 1;
  return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static PFN_vkVoidFunction own(const char* name) {
  OWN(CreateCommandPool);
  OWN(CreateDevice);
  OWN(GetDeviceQueue);
  OWN(GetPhysicalDeviceCalibrateableTimeDomainsEXT);
  OWN(GetPhysicalDeviceQueueFamilyProperties);
  OWN(QueueSubmit);
  OWN(WaitForFences);
  return NULL;
}
