// Makes instances and devices, with the few extras that the layer needs.

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "chain.h"
#include "dispatch.h"
#include "frame_capture.h"

namespace hookline::vulkan {
namespace {

template <typename LoaderInfo>
LoaderInfo* FindLoaderInfo(const void* chain, VkStructureType tag, VkLayerFunction function) {
  const auto* info = FindInChain<LoaderInfo>(chain, tag);
  while (info != nullptr && info->function != function)
    info = FindInChain<LoaderInfo>(info->pNext, tag);
  return const_cast<LoaderInfo*>(info);
}

// The names that a create-info enables, which can be added to.
class Extensions {
 public:
  explicit Extensions(const auto& info)
      : names_(info.ppEnabledExtensionNames,
               info.ppEnabledExtensionNames + info.enabledExtensionCount) {}

  [[nodiscard]] bool Has(std::string_view name) const {
    return std::ranges::any_of(names_, [name](const char* each) { return each == name; });
  }

  // False if it was there.
  bool Add(const char* name, auto& info) {
    if (Has(name)) return false;
    names_.push_back(name);
    info.enabledExtensionCount = names_.size();
    info.ppEnabledExtensionNames = names_.data();
    return true;
  }

 private:
  std::vector<const char*> names_;
};

template <typename Item>
std::vector<Item> ListOf(auto enumerate, auto... arguments) {
  uint32_t count = 0;
  enumerate(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  enumerate(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

bool CanCalibrate(const Functions& vk, VkPhysicalDevice physical) {
  const auto extensions =
      ListOf<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, physical, nullptr);
  const auto is_calibration = [](const VkExtensionProperties& each) {
    return std::string_view(each.extensionName) == VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
  };
  if (std::ranges::none_of(extensions, is_calibration) ||
      vk.vkGetPhysicalDeviceCalibrateableTimeDomainsEXT == nullptr) {
    return false;
  }
  const auto clocks =
      ListOf<VkTimeDomainEXT>(vk.vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, physical);
  return std::ranges::count(clocks, VK_TIME_DOMAIN_DEVICE_EXT) != 0 &&
         std::ranges::count(clocks, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) != 0;
}

// Features are in one of two places. `copy` must outlive `info`.
bool EnableStatistics(const Functions& vk, VkPhysicalDevice physical, VkDeviceCreateInfo& info,
                      ChainCopies& chains, VkPhysicalDeviceFeatures& copy) {
  constexpr VkStructureType kTag = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  vk.vkGetPhysicalDeviceFeatures(physical, &copy);
  if (copy.pipelineStatisticsQuery == VK_FALSE) return false;
  if (FindInChain<VkPhysicalDeviceFeatures2>(info.pNext, kTag) != nullptr) {
    auto* chained = static_cast<VkPhysicalDeviceFeatures2*>(chains.MakeWritable(info.pNext, kTag));
    if (chained != nullptr) chained->features.pipelineStatisticsQuery = VK_TRUE;
    return chained != nullptr;
  }
  copy = info.pEnabledFeatures != nullptr ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures();
  copy.pipelineStatisticsQuery = VK_TRUE;
  info.pEnabledFeatures = &copy;
  return true;
}

bool EndsPassesUnseen(const Extensions& extensions) {
  const auto lacks = [](std::string_view command) {
    return std::ranges::none_of(
        kCommands, [command](const CommandInfo& each) { return each.name == command; });
  };
  return (extensions.Has("VK_EXT_fragment_density_map_offset") && lacks("vkCmdEndRendering2EXT")) ||
         (extensions.Has("VK_KHR_maintenance10") && lacks("vkCmdEndRendering2KHR"));
}

DeviceTraits TraitsOf(const Functions& vk, VkPhysicalDevice physical,
                      const VkDeviceCreateInfo& info, bool has_statistics) {
  VkPhysicalDeviceProperties properties{};
  vk.vkGetPhysicalDeviceProperties(physical, &properties);
  DeviceTraits traits = {
      .name = properties.deviceName,
      .tick_ns = properties.limits.timestampPeriod,
      .can_calibrate = CanCalibrate(vk, physical),
      .has_performance_queries = Extensions(info).Has(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME),
      .ends_passes_unseen = EndsPassesUnseen(Extensions(info)),
      .defers_timestamps = std::string_view(properties.deviceName).starts_with("llvmpipe")};
  vk.vkGetPhysicalDeviceMemoryProperties(physical, &traits.memory);
  // Each of several GPUs would write its own time to the same place.
  const auto* group = FindInChain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  const bool is_one_gpu = group == nullptr || group->physicalDeviceCount <= 1;
  for (const VkQueueFamilyProperties& family :
       ListOf<VkQueueFamilyProperties>(vk.vkGetPhysicalDeviceQueueFamilyProperties, physical)) {
    const bool can_copy = (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) != 0;
    traits.families.push_back(
        {.timestamp_bits = is_one_gpu && can_copy ? family.timestampValidBits : 0,
         .has_statistics = has_statistics && (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0});
  }
  for (const auto& wanted : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    traits.families.at(wanted.queueFamilyIndex).queues += wanted.queueCount;
  }
  return traits;
}

}  // namespace

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  auto* link = FindLoaderInfo<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  // Calibration depends on this. The loader drops it for a driver that lacks it.
  VkInstanceCreateInfo changed = *info;
  Extensions extensions(changed);
  extensions.Add(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, changed);
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"));
  if (const VkResult status = create(&changed, allocator, instance); status != VK_SUCCESS)
    return status;
  Register(std::make_unique<Instance>(
      Instance{*instance, next, LoadFunctions([&](const CommandInfo& command) {
                 return command.level == Level::kInstance ? next(*instance, command.name) : nullptr;
               })}));
  return VK_SUCCESS;
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  constexpr VkStructureType kTag = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* link = FindLoaderInfo<VkLayerDeviceCreateInfo>(info->pNext, kTag, VK_LAYER_LINK_INFO);
  auto* data = FindLoaderInfo<VkLayerDeviceCreateInfo>(info->pNext, kTag, VK_LOADER_DATA_CALLBACK);
  if (link == nullptr || data == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink next = *link->u.pLayerInfo;
  link->u.pLayerInfo = next.pNext;

  const Instance& instance = InstanceOf(physical);
  VkDeviceCreateInfo changed = *info;
  ChainCopies chains;
  VkPhysicalDeviceFeatures features{};
  Extensions extensions(changed);
  DeviceTraits traits =
      TraitsOf(instance.vk, physical, *info,
               EnableStatistics(instance.vk, physical, changed, chains, features));
  traits.hides_calibration =
      traits.can_calibrate && extensions.Add(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, changed);
  traits.next_address = next.pfnNextGetDeviceProcAddr;
  traits.set_loader_data = data->u.pfnSetDeviceLoaderData;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  if (const VkResult status = create(physical, &changed, allocator, device); status != VK_SUCCESS)
    return status;

  if (extensions.Has(VK_KHR_SWAPCHAIN_EXTENSION_NAME)) FrameCapture::Get().ExpectPresents();
  const Functions vk = LoadFunctions([&](const CommandInfo& command) -> PFN_vkVoidFunction {
    if (command.level == Level::kInstance) return nullptr;
    const PFN_vkVoidFunction found = next.pfnNextGetDeviceProcAddr(*device, command.name);
    // These belong to an extension of the instance, where the loader also looks for them.
    const bool is_debug = std::string_view(command.name).find("DebugUtils") != std::string::npos;
    return found == nullptr && is_debug ? instance.next_address(instance.handle, command.name)
                                        : found;
  });
  Register(std::make_unique<Device>(*device, vk, std::move(traits)));
  return VK_SUCCESS;
}

}  // namespace hookline::vulkan
