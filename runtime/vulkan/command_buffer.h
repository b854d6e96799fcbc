#pragma once

#include <array>
#include <memory>
#include <span>

#include "device.h"
#include "recording.h"

namespace hookline::vulkan {

// Follows one of the program's command buffers as it is recorded, and adds the layer's commands.
class CommandBuffer {
 public:
  // The register of them all, which is in command_buffers.cpp.
  static void Add(Device& device, VkCommandBuffer handle, const VkCommandBufferAllocateInfo& info,
                  Family family);
  static void Remove(std::span<const VkCommandBuffer> handles);
  static void RemovePool(const Device& device, VkCommandPool pool);
  static CommandBuffer* Find(VkCommandBuffer handle);

  CommandBuffer(Device& device, VkCommandBuffer handle, const VkCommandBufferAllocateInfo& info,
                Family family);

  void Route(Call& call);
  [[nodiscard]] std::string DescribeArguments(const Call& call) const;

  [[nodiscard]] std::string Title() const;
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] std::shared_ptr<const Recording> recording() const { return recording_; }

 private:
  // Where the next command would land, which decides what the layer may add.
  struct Place {
    bool times_draws = false;
    bool has_work = false;
    bool has_timestamp = false;
    bool worked_since_timestamp = false;
    bool worked_since_breadcrumb = false;
    bool is_in_pass = false;
    bool takes_only_secondaries = false;
    bool will_suspend = false;
    bool program_counts_statistics = false;
    bool is_speculative = false;
    VkRenderPass pass = VK_NULL_HANDLE;
    uint32_t subpass = 0;
    uint32_t view_mask = 0;
    // Graphics, compute and ray tracing.
    std::array<std::shared_ptr<const Object>, 3> pipelines;
  };

  void Begin(const VkCommandBufferBeginInfo& info);
  void Inherit(const VkCommandBufferInheritanceInfo& info);
  void Record(Call& call);
  void Work(Call& call, RecordedCommand& command);
  void Keep(const Call& call, RecordedCommand command);

  // These are in command_effects.cpp.
  void Before(const Call& call);
  void Follow(const Call& call);
  void After(const Call& call);
  void OpenPass(const VkRenderPassBeginInfo& info);
  void EnterSubpass(uint32_t index, VkSubpassContents contents);
  void Resume();
  void Execute(std::span<const VkCommandBuffer> handles);

  [[nodiscard]] bool MayAdd() const;
  [[nodiscard]] uint32_t Views() const;
  std::optional<Query> TakeTimestampQuery();
  // False if there can be none here. Boundaries with no work between them share one.
  bool Timestamp();
  void Breadcrumb();
  void Mark(Step::Kind kind, std::string name = "");

  Device& device_;
  VkCommandBuffer handle_;
  VkCommandPool pool_;
  bool is_secondary_;
  Family family_;
  std::shared_ptr<Recording> recording_ = std::make_shared<Recording>();
  Place place_;
};

}  // namespace hookline::vulkan
