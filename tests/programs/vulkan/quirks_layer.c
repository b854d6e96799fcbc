/* A layer that lies under all the others, and makes lavapipe more like hardware: it has two queues
   for graphics and one that can only transfer, cannot calibrate its clock, and loses the device
   once the file $QUIRKS_LOSE_DEVICE_AT exists. All the queues are lavapipe's one. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#define NEXT(function) ((PFN_##function)next_for_device(the_device, #function))

static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties real_families;
static VkInstance the_instance;
static VkDevice the_device;
static VkQueue the_queue;
static void* queues[2][2];
static atomic_bool is_lost;

static void* find_link(const void* chain, VkStructureType tag) {
  const VkLayerDeviceCreateInfo* link = chain;
  while (link->sType != tag || link->function != VK_LAYER_LINK_INFO) link = link->pNext;
  return (void*)link;
}

static VkResult on_CreateInstance(const VkInstanceCreateInfo* info,
                                  const VkAllocationCallbacks* allocator, VkInstance* instance) {
  VkLayerInstanceCreateInfo* link =
      find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = ((PFN_vkCreateInstance)next_for_instance(NULL, "vkCreateInstance"))(
      info, allocator, instance);
  the_instance = *instance;
  real_families = (PFN_vkGetPhysicalDeviceQueueFamilyProperties)next_for_instance(
      the_instance, "vkGetPhysicalDeviceQueueFamilyProperties");
  return result;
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
  VkLayerDeviceCreateInfo* link =
      find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
  VkDeviceCreateInfo real = *info;
  real.queueCreateInfoCount = queue.queueCount = 1;
  real.pQueueCreateInfos = &queue;
  const VkResult result = ((PFN_vkCreateDevice)next_for_instance(the_instance, "vkCreateDevice"))(
      physical, &real, allocator, device);
  the_device = *device;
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

static PFN_vkVoidFunction on_GetDeviceProcAddr(VkDevice device, const char* name);

static PFN_vkVoidFunction own(const char* name) {
#define OWN(function) \
  if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)on_##function
  OWN(CreateCommandPool);
  OWN(CreateDevice);
  OWN(CreateInstance);
  OWN(GetDeviceProcAddr);
  OWN(GetDeviceQueue);
  OWN(GetPhysicalDeviceCalibrateableTimeDomainsEXT);
  OWN(GetPhysicalDeviceQueueFamilyProperties);
  OWN(QueueSubmit);
  OWN(WaitForFences);
  return NULL;
}

static PFN_vkVoidFunction on_GetDeviceProcAddr(VkDevice device, const char* name) {
  return own(name) != NULL ? own(name) : next_for_device(device, name);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  return own(name) != NULL ? own(name) : next_for_instance(instance, name);
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char* name) {
  return on_GetDeviceProcAddr(device, name);
}
