#include "objects.h"

#include <fmt/core.h>

#include <string_view>

#include "chain.h"
#include "describe.h"
#include "settings.h"

namespace hookline::vulkan {
namespace {

// The handles in a call's last such argument, which are those that it makes or destroys.
void ForEachLastHandle(const Call& call, auto visit) {
  const Field* last = nullptr;
  for (const Field& field : FieldsOf(kTypes[call.info().arguments_type])) {
    if (kTypes[field.type].kind == Kind::kHandle) last = &field;
  }
  const void* handles = static_cast<const char*>(call.arguments()) + last->offset;
  if (last->shape != Shape::kInline) handles = Load<const void*>(handles);
  const size_t count = last->count != nullptr ? last->count(call.arguments()) : 1;
  for (size_t i = 0; handles != nullptr && i < count; ++i) {
    visit(static_cast<VkObjectType>(kTypes[last->type].tag),
          Load<uint64_t>(handles, i * sizeof(uint64_t)));
  }
}

Object RenderPassFrom(const auto& arguments, auto view_mask_of) {
  Object pass = {VK_OBJECT_TYPE_RENDER_PASS, reinterpret_cast<uint64_t>(*arguments.pRenderPass)};
  const auto is_used = [](const auto& each) { return each.attachment != VK_ATTACHMENT_UNUSED; };
  for (uint32_t i = 0; i < arguments.pCreateInfo->subpassCount; ++i) {
    const auto& subpass = arguments.pCreateInfo->pSubpasses[i];
    const auto* depth = subpass.pDepthStencilAttachment;
    pass.subpasses.push_back(
        {view_mask_of(i),
         std::ranges::any_of(std::span(subpass.pColorAttachments, subpass.colorAttachmentCount),
                             is_used),
         depth != nullptr && is_used(*depth)});
  }
  return pass;
}

}  // namespace

std::string CutText(const char* text) {
  constexpr size_t kMostBytes = 256;
  size_t length = text != nullptr ? strnlen(text, kMostBytes + 1) : 0;
  if (length <= kMostBytes) return {text, text + length};
  for (length = kMostBytes; length > 0 && (text[length] & 0xc0) == 0x80;) --length;
  return std::string(text, length) + "…";
}

void Objects::Follow(Call& call) {
  call.Forward();
  if (call.status() >= VK_SUCCESS) Remember(call);
}

std::vector<std::shared_ptr<Object>> Objects::Doomed(const Call& call) const {
  std::vector<std::shared_ptr<Object>> doomed;
  const std::string_view name = call.info().name;
  if (!name.starts_with("vkDestroy") && !name.starts_with("vkFree")) return doomed;
  const std::lock_guard lock(mutex_);
  ForEachLastHandle(call, [&](VkObjectType type, uint64_t handle) {
    const auto found = objects_.find({type, handle});
    if (found != objects_.end()) doomed.push_back(found->second);
  });
  return doomed;
}

// Another thread may already have been given the same handle for something new.
void Objects::Forget(const std::vector<std::shared_ptr<Object>>& doomed) {
  for (const std::shared_ptr<Object>& object : doomed) {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find({object->type, object->handle});
    if (found != objects_.end() && found->second == object) objects_.erase(found);
  }
}

void Objects::Remember(const Call& call) {
  // What a pool freed all at once has left its name behind.
  if (const std::string_view name = call.info().name;
      name.starts_with("vkCreate") || name.starts_with("vkAllocate")) {
    const std::lock_guard lock(mutex_);
    ForEachLastHandle(call, [&](auto type, uint64_t handle) { objects_.erase({type, handle}); });
  }
  switch (call.command()) {
    case Command::vkSetDebugUtilsObjectNameEXT: {
      const auto& info = *call.As<args::vkSetDebugUtilsObjectNameEXT>().pNameInfo;
      const std::lock_guard lock(mutex_);
      Entry({info.objectType, info.objectHandle}).name = CutText(info.pObjectName);
      return;
    }
    case Command::vkCreateShaderModule: {
      const auto& made = call.As<args::vkCreateShaderModule>();
      return Add({VK_OBJECT_TYPE_SHADER_MODULE,
                  reinterpret_cast<uint64_t>(*made.pShaderModule),
                  {},
                  {},
                  HashCode(*made.pCreateInfo)});
    }
    case Command::vkCreateQueryPool: {
      const auto& made = call.As<args::vkCreateQueryPool>();
      return Add(
          {.type = VK_OBJECT_TYPE_QUERY_POOL,
           .handle = reinterpret_cast<uint64_t>(*made.pQueryPool),
           .counts_statistics = made.pCreateInfo->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS});
    }
    case Command::vkCreateRenderPass: {
      const auto& made = call.As<args::vkCreateRenderPass>();
      const auto* views = FindInChain<VkRenderPassMultiviewCreateInfo>(
          made.pCreateInfo->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
      return Add(RenderPassFrom(made, [views](uint32_t i) {
        return views != nullptr && i < views->subpassCount ? views->pViewMasks[i] : 0;
      }));
    }
    case Command::vkCreateRenderPass2: {
      const auto& made = call.As<args::vkCreateRenderPass2>();
      return Add(RenderPassFrom(
          made, [&made](uint32_t i) { return made.pCreateInfo->pSubpasses[i].viewMask; }));
    }
    case Command::vkCreateGraphicsPipelines:
    case Command::vkCreateComputePipelines:
      return AddPipelines(call);
    case Command::vkUpdateDescriptorSets:
      return UpdateDescriptors(call.As<args::vkUpdateDescriptorSets>());
    case Command::vkUpdateDescriptorSetWithTemplate: {
      const auto set = call.As<args::vkUpdateDescriptorSetWithTemplate>().descriptorSet;
      const std::lock_guard lock(mutex_);
      const auto found =
          objects_.find({VK_OBJECT_TYPE_DESCRIPTOR_SET, reinterpret_cast<uint64_t>(set)});
      if (found != objects_.end()) found->second->descriptors.clear();  // They may be out of date.
      return;
    }
    default:
      return;
  }
}

void Objects::AddPipelines(const Call& call) {
  const auto add = [this](const auto& made) {
    for (uint32_t i = 0; i < made.createInfoCount; ++i) {
      if (made.pPipelines[i] == VK_NULL_HANDLE) continue;
      Object pipeline = PipelineFrom(*this, made.pCreateInfos[i]);
      pipeline.handle = reinterpret_cast<uint64_t>(made.pPipelines[i]);
      Add(std::move(pipeline));
    }
  };
  call.command() == Command::vkCreateComputePipelines
      ? add(call.As<args::vkCreateComputePipelines>())
      : add(call.As<args::vkCreateGraphicsPipelines>());
}

void Objects::UpdateDescriptors(const args::vkUpdateDescriptorSets& update) {
  if (!Settings::Get().FollowsDescriptors()) return;
  const auto note = [this](const auto& change) {
    std::string text = DescribeStructure(*this, &change);
    const std::lock_guard lock(mutex_);
    auto& descriptors =
        Entry({VK_OBJECT_TYPE_DESCRIPTOR_SET, reinterpret_cast<uint64_t>(change.dstSet)})
            .descriptors;
    const uint32_t end = change.dstArrayElement + change.descriptorCount;
    // A write that is only partly replaced still gives the rest of its elements.
    const auto beyond = descriptors.lower_bound({change.dstBinding, end, 0});
    for (auto each = descriptors.lower_bound({change.dstBinding, change.dstArrayElement, 0});
         each != descriptors.end() && each != beyond;) {
      each = std::get<2>(each->first) <= end ? descriptors.erase(each) : std::next(each);
    }
    descriptors[{change.dstBinding, change.dstArrayElement, end}] = {++descriptor_writes_,
                                                                     std::move(text)};
  };
  std::ranges::for_each(std::span(update.pDescriptorWrites, update.descriptorWriteCount), note);
  std::ranges::for_each(std::span(update.pDescriptorCopies, update.descriptorCopyCount), note);
}

void Objects::Add(Object object) {
  const std::lock_guard lock(mutex_);
  const Key key = {object.type, object.handle};
  objects_[key] = std::make_shared<Object>(std::move(object));
}

Object& Objects::Entry(Key key) {
  std::shared_ptr<Object>& object = objects_[key];
  if (object == nullptr) object = std::make_shared<Object>(Object{key.first, key.second});
  return *object;
}

std::string Objects::Describe(VkObjectType type, uint64_t handle) const {
  const std::shared_ptr object = Find(type, handle);
  return object != nullptr ? Describe(*object) : fmt::format("{:#x}", handle);
}

std::string Objects::Describe(const Object& object) const {
  const std::lock_guard lock(mutex_);
  return object.name.empty() ? fmt::format("{:#x}", object.handle)
                             : fmt::format("{} ({:#x})", object.name, object.handle);
}

std::string Objects::DescribeShaders(const Object& pipeline) const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const auto& [stage, entry_point, module] : pipeline.shaders) {
    text += fmt::format("{}{} {}", text.empty() ? "" : "; ", stage, entry_point);
    if (module == nullptr) continue;
    if (!module->name.empty()) text += " in " + module->name;
    text += fmt::format(" #{:016x}", module->code_hash);
  }
  return text;
}

std::string Objects::DescribeDescriptors(const Object& set) const {
  constexpr size_t kFullListBytes = 16 << 10;
  const std::lock_guard lock(mutex_);
  std::map<uint64_t, std::string_view> in_order;
  for (const auto& [place, write] : set.descriptors) in_order[write.number] = write.json;
  std::string json = "[";
  for (const auto& [number, write] : in_order) {
    if (json.size() > kFullListBytes) return json + ",\"…\"]";
    json.append(json.size() > 1 ? "," : "").append(write);
  }
  return json + "]";
}

Subpass Objects::SubpassOf(VkRenderPass pass, uint32_t index) const {
  const std::shared_ptr object = Find(VK_OBJECT_TYPE_RENDER_PASS, pass);
  return object != nullptr && index < object->subpasses.size() ? object->subpasses[index]
                                                               : Subpass();
}

}  // namespace hookline::vulkan
