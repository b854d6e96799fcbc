// How the Vulkan loader finds the layer's functions.

#include <algorithm>
#include <string_view>

#include "dispatch.h"

namespace hookline::vulkan {
namespace {

template <typename Function>
PFN_vkVoidFunction AddressOf(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// What the driver lacks stays absent, and what is newer than our registry passes us by.
PFN_vkVoidFunction EntryOr(PFN_vkVoidFunction next, std::string_view name) {
  const auto found = std::ranges::lower_bound(
      kCommands, name, {}, [](const CommandInfo& each) { return std::string_view(each.name); });
  return next != nullptr && found != kCommands.end() && found->name == name ? found->entry : next;
}

PFN_vkVoidFunction DeviceAddress(VkDevice handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetDeviceProcAddr") return AddressOf(DeviceAddress);
  const DeviceTraits& traits = DeviceOf(handle).traits;
  if (std::ranges::count(traits.hidden_commands, name) != 0) return nullptr;
  return EntryOr(traits.next_address(handle, text), name);
}

PFN_vkVoidFunction InstanceAddress(VkInstance handle, const char* text) {
  const std::string_view name = text;
  if (name == "vkGetInstanceProcAddr") return AddressOf(InstanceAddress);
  if (name == "vkGetDeviceProcAddr") return AddressOf(DeviceAddress);
  if (name == "vkCreateInstance") return AddressOf(CreateInstance);
  if (name == "vkCreateDevice") return AddressOf(CreateDevice);
  if (handle == VK_NULL_HANDLE) return nullptr;
  return EntryOr(InstanceOf(handle).next_address(handle, text), name);
}

}  // namespace
}  // namespace hookline::vulkan

// The manifest gives the loader this name.
extern "C" [[gnu::visibility("default")]] VkResult hookline_negotiate(
    VkNegotiateLayerInterface* interface) {
  constexpr uint32_t kInterfaceVersion = 2;
  if (interface->loaderLayerInterfaceVersion < kInterfaceVersion)
    return VK_ERROR_INITIALIZATION_FAILED;
  interface->loaderLayerInterfaceVersion = kInterfaceVersion;
  interface->pfnGetInstanceProcAddr = hookline::vulkan::InstanceAddress;
  interface->pfnGetDeviceProcAddr = hookline::vulkan::DeviceAddress;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
