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

bool Supports(const Functions& vk, VkPhysicalDevice physical, std::string_view extension) {
  return std::ranges::any_of(
      ListOf<VkExtensionProperties>(vk.vkEnumerateDeviceExtensionProperties, physical, nullptr),
      [extension](const VkExtensionProperties& each) { return each.extensionName == extension; });
}

bool CanCalibrate(const Functions& vk, VkPhysicalDevice physical) {
  if (!Supports(vk, physical, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) ||
      vk.vkGetPhysicalDeviceCalibrateableTimeDomainsEXT == nullptr) {
    return false;
  }
  const auto clocks =
      ListOf<VkTimeDomainEXT>(vk.vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, physical);
  return std::ranges::count(clocks, VK_TIME_DOMAIN_DEVICE_EXT) != 0 &&
         std::ranges::count(clocks, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) != 0;
}

// False if the chain has the structure, but it cannot be changed; empty if it has none.
template <typename Features>
std::optional<bool> EnableIn(VkDeviceCreateInfo& info, ChainCopies& chains, VkStructureType tag,
                             auto enable) {
  if (FindInChain<Features>(info.pNext, tag) == nullptr) return std::nullopt;
  auto* features = static_cast<Features*>(chains.MakeWritable(info.pNext, tag));
  if (features != nullptr) enable(*features);
  return features != nullptr;
}

// Features are in one of two places. `copy` must outlive `info`.
bool EnableStatistics(const Functions& vk, VkPhysicalDevice physical, VkDeviceCreateInfo& info,
                      ChainCopies& chains, VkPhysicalDeviceFeatures& copy) {
  vk.vkGetPhysicalDeviceFeatures(physical, &copy);
  if (copy.pipelineStatisticsQuery == VK_FALSE) return false;
  if (const auto done = EnableIn<VkPhysicalDeviceFeatures2>(
          info, chains, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
          [](auto& all) { all.features.pipelineStatisticsQuery = VK_TRUE; })) {
    return *done;
  }
  copy = info.pEnabledFeatures != nullptr ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures();
  copy.pipelineStatisticsQuery = VK_TRUE;
  info.pEnabledFeatures = &copy;
  return true;
}

// A chain may name the feature only once. `link` must outlive `info`.
bool EnableHostReset(VkDeviceCreateInfo& info, ChainCopies& chains,
                     VkPhysicalDeviceHostQueryResetFeatures& link) {
  constexpr VkStructureType kTag = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES;
  const auto enable = [](auto& features) { features.hostQueryReset = VK_TRUE; };
  if (const auto done = EnableIn<VkPhysicalDeviceVulkan12Features>(
          info, chains, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, enable)) {
    return *done;
  }
  if (const auto done =
          EnableIn<VkPhysicalDeviceHostQueryResetFeatures>(info, chains, kTag, enable))
    return *done;
  link = {kTag, const_cast<void*>(info.pNext), VK_TRUE};
  info.pNext = &link;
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
      .shares_fences = Extensions(info).Has(VK_KHR_EXTERNAL_FENCE_FD_EXTENSION_NAME),
      .has_performance_queries = Extensions(info).Has(VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME),
      .ends_passes_unseen = EndsPassesUnseen(Extensions(info)),
      .is_llvmpipe = std::string_view(properties.deviceName).starts_with("llvmpipe")};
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
  if (traits.can_calibrate && extensions.Add(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME, changed))
    traits.hidden_commands.emplace_back("vkGetCalibratedTimestampsEXT");
  // On llvmpipe the resets go with the copies.
  VkPhysicalDeviceHostQueryResetFeatures host_reset{};
  traits.resets_on_host = !traits.is_llvmpipe &&
                          Supports(instance.vk, physical, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) &&
                          EnableHostReset(changed, chains, host_reset);
  if (traits.resets_on_host && extensions.Add(VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME, changed))
    traits.hidden_commands.emplace_back("vkResetQueryPoolEXT");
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
