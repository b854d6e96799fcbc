#pragma once

// Finds the layer's state for any of a Vulkan instance's or device's handles.

#include <memory>

#include "device.h"

namespace hookline::vulkan {

struct Instance {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr next_address;
  Functions vk;
};

// These take the handle itself, or that of any dispatchable child.
Instance& InstanceOf(void* handle);
Device& DeviceOf(void* handle);

void Register(std::unique_ptr<Instance> instance);
void Register(std::unique_ptr<Device> device);

// The driver and the layers below make statics on first use, which `exit` destroys before it calls
// an earlier handler. So this is called again after a device's first use of each kind.
void FinishDevicesAtExit();

// The next layer's functions, from one that finds each by name.
Functions LoadFunctions(const std::function<PFN_vkVoidFunction(const CommandInfo&)>& find);

// In creation.cpp.
VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance);
VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device);

}  // namespace hookline::vulkan
