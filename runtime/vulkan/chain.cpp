#include "chain.h"

#include <vulkan/vk_layer.h>

#include <unordered_map>

namespace hookline::vulkan {

const Type* TypeOfStructure(VkStructureType tag) {
  static const auto& by_tag = *[] {
    auto* types = new std::unordered_map<int32_t, const Type*>;
    for (const Type& type : kTypes) {
      if (type.kind == Kind::kStruct && type.tag != 0) types->emplace(type.tag, &type);
    }
    return types;
  }();
  const auto found = by_tag.find(tag);
  return found != by_tag.end() ? found->second : nullptr;
}

void* ChainCopies::MakeWritable(const void*& chain, VkStructureType tag) {
  VkBaseOutStructure head = {.pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain))};
  for (VkBaseOutStructure* last = &head; last->pNext != nullptr;) {
    const VkBaseOutStructure& link = *last->pNext;
    const Type* type = TypeOfStructure(link.sType);
    const bool is_loaders = link.sType == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    if (type == nullptr && !is_loaders) break;
    const size_t bytes = is_loaders ? sizeof(VkLayerDeviceCreateInfo) : type->bytes;
    void* copy = links_.emplace_back((bytes / sizeof(uint64_t)) + 1).data();
    last = last->pNext = static_cast<VkBaseOutStructure*>(std::memcpy(copy, &link, bytes));
    if (link.sType != tag) continue;
    chain = head.pNext;
    return last;
  }
  return nullptr;
}

}  // namespace hookline::vulkan
