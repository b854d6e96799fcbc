/* What the tests' layers share. Each follows one device. */
#ifndef TEST_LAYER_H
#define TEST_LAYER_H

#include <string.h>
#include <vulkan/vk_layer.h>

#define NEXT(function) ((PFN_##function)next_for_device(the_device, #function))
#define OWN(function) \
  if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)on_##function

static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static VkInstance the_instance;
static VkDevice the_device;

/* Null for a function that the layer leaves alone. */
static PFN_vkVoidFunction own(const char* name);
/* The time to look up the instance's functions: later the loader would answer with the top layer's.
 */
static void after_create_instance(void);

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
  after_create_instance();
  return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkDevice* device) {
  VkLayerDeviceCreateInfo* link =
      find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = ((PFN_vkCreateDevice)next_for_instance(the_instance, "vkCreateDevice"))(
      physical, info, allocator, device);
  the_device = *device;
  return result;
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char* name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)vkGetDeviceProcAddr;
  return own(name) != NULL ? own(name) : next_for_device(device, name);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  OWN(CreateInstance);
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)vkGetDeviceProcAddr;
  return own(name) != NULL ? own(name) : next_for_instance(instance, name);
}

#endif
