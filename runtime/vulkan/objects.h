#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "call.h"

namespace hookline::vulkan {

// Of a text of the program's, which may be null or very long.
std::string CutText(const char* text);

struct Subpass {
  uint32_t view_mask = 0;
  bool has_color = false;
  bool has_depth = false;
};

// What the layer remembers of a Vulkan object. Whoever holds one may keep it past its destruction.
struct Object {
  struct Shader {
    std::string stage;
    std::string entry_point;
    std::shared_ptr<const Object> module;
  };

  struct Write {
    uint64_t number;  // Grows with time.
    std::string json;
  };

  VkObjectType type;
  uint64_t handle;
  std::string name;         // Only `Objects` may read it, since it can change.
  std::string description;  // JSON: how a pipeline was made.
  uint64_t code_hash = 0;
  std::vector<Shader> shaders;
  std::vector<Subpass> subpasses;
  bool counts_statistics = false;  // Of a query pool.
  // As `name`. By binding, first element and the element after the last.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Write> descriptors;
};

// One device's objects.
class Objects {
 public:
  // Forwards a device's call, and remembers what it made, named or destroyed.
  void Follow(Call& call);
  // Drops what the call destroyed. It is apart so that the call can first be described.
  [[nodiscard]] std::vector<std::shared_ptr<Object>> Doomed(const Call& call) const;
  void Forget(const std::vector<std::shared_ptr<Object>>& doomed);

  template <typename Handle>
  std::shared_ptr<const Object> Find(VkObjectType type, Handle handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find({type, reinterpret_cast<uint64_t>(handle)});
    return found != objects_.end() ? found->second : nullptr;
  }

  // Empty if it has none.
  template <typename Handle>
  std::string NameOf(VkObjectType type, Handle handle) const {
    const std::shared_ptr object = Find(type, handle);
    const std::lock_guard lock(mutex_);
    return object != nullptr ? object->name : "";
  }

  // Such as `sky (0x5a10)`, or the handle alone.
  [[nodiscard]] std::string Describe(VkObjectType type, uint64_t handle) const;
  [[nodiscard]] std::string Describe(const Object& object) const;
  [[nodiscard]] std::string DescribeShaders(const Object& pipeline) const;
  // A JSON list of the writes that gave a descriptor set its contents, the oldest first.
  [[nodiscard]] std::string DescribeDescriptors(const Object& set) const;
  // An index past the end gives an empty one.
  [[nodiscard]] Subpass SubpassOf(VkRenderPass pass, uint32_t index) const;

 private:
  using Key = std::pair<VkObjectType, uint64_t>;

  void Remember(const Call& call);
  void Add(Object object);
  Object& Entry(Key key);
  void AddPipelines(const Call& call);
  void UpdateDescriptors(const args::vkUpdateDescriptorSets& update);

  mutable std::mutex mutex_;
  std::map<Key, std::shared_ptr<Object>> objects_;
  uint64_t descriptor_writes_ = 0;
};

// These three are in pipelines.cpp.
uint64_t HashCode(const VkShaderModuleCreateInfo& info);
Object PipelineFrom(const Objects& objects, const VkGraphicsPipelineCreateInfo& info);
Object PipelineFrom(const Objects& objects, const VkComputePipelineCreateInfo& info);

}  // namespace hookline::vulkan
