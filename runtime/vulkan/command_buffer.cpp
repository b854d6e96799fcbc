#include "command_buffer.h"

#include <bit>
#include <string_view>

#include "chain.h"
#include "describe.h"
#include "frame_capture.h"
#include "settings.h"

namespace hookline::vulkan {
namespace {

// How those of vkCmdBindShadersEXT begin, which older headers lack.
struct BindShadersArguments {
  VkCommandBuffer commands;
  uint32_t count;
  const VkShaderStageFlagBits* stages;
};

// Through the tables, since older headers lack vkCmdBindDescriptorSets2 and its structure.
std::span<const VkDescriptorSet> SetsIn(const Type& type, const void* owner) {
  for (const Field& field : FieldsOf(type)) {
    if (field.shape != Shape::kPointer) continue;
    const void* target = Load<const void*>(owner, field.offset);
    if (kTypes[field.type].kind == Kind::kStruct) return SetsIn(kTypes[field.type], target);
    if (kTypes[field.type].kind == Kind::kHandle)
      return {static_cast<const VkDescriptorSet*>(target), field.count(owner)};
  }
  return {};
}

}  // namespace

CommandBuffer::CommandBuffer(Device& device, VkCommandBuffer handle,
                             const VkCommandBufferAllocateInfo& info, Family family)
    : device_(device),
      handle_(handle),
      pool_(info.commandPool),
      is_secondary_(info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY),
      family_(family) {}

void CommandBuffer::Route(Call& call) {
  switch (call.command()) {
    case Command::vkBeginCommandBuffer:
      Begin(*call.As<args::vkBeginCommandBuffer>().pBeginInfo);
      return call.Forward();
    case Command::vkEndCommandBuffer:
      Timestamp();
      if (place_.worked_since_breadcrumb) Breadcrumb();
      return call.Forward();
    case Command::vkResetCommandBuffer:
      return call.Forward();
    default:
      return Record(call);
  }
}

std::string CommandBuffer::DescribeArguments(const Call& call) const {
  std::array<const void*, 1> valid{};
  if (is_secondary_ && call.command() == Command::vkBeginCommandBuffer) {
    valid[0] = &call.As<args::vkBeginCommandBuffer>().pBeginInfo->pInheritanceInfo;
  }
  return vulkan::DescribeArguments(device_.objects, call, valid);
}

void CommandBuffer::Begin(const VkCommandBufferBeginInfo& info) {
  const Settings& settings = Settings::Get();
  const FrameCapture& capture = FrameCapture::Get();
  const bool is_reusable = (info.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) == 0;
  const bool is_simultaneous = (info.flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  recording_ = std::make_shared<Recording>();
  recording_->is_simultaneous = is_simultaneous;
  place_ = {.times_draws =
                settings.times_draws || (is_reusable ? capture.IsExpected() : capture.IsNear())};
  // A query must be reset between its uses, and there is no place for that if a secondary runs
  // twice in a render pass, or a primary on two queues at once.
  recording_->is_opaque = family_.timestamp_bits == 0 || device_.traits.has_performance_queries ||
                          device_.traits.ends_passes_unseen ||
                          (is_simultaneous && (is_secondary_ || family_.queues > 1));
  recording_->has_contents = place_.times_draws || settings.leaves_breadcrumbs;
  if (!recording_->has_contents && is_reusable && device_.speculation_left > 0) {
    recording_->has_contents = place_.is_speculative = true;
  }
  if (settings.leaves_breadcrumbs) recording_->breadcrumbs = device_.resources.BorrowPage();
  if (!is_secondary_) return;
  place_.program_counts_statistics = info.pInheritanceInfo->pipelineStatistics != 0;
  if ((info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0)
    Inherit(*info.pInheritanceInfo);
}

void CommandBuffer::Inherit(const VkCommandBufferInheritanceInfo& info) {
  place_.is_in_pass = true;
  if (info.renderPass != VK_NULL_HANDLE) {
    place_.view_mask = device_.objects.SubpassOf(info.renderPass, info.subpass).view_mask;
  } else if (const auto* rendering = FindInChain<VkCommandBufferInheritanceRenderingInfo>(
                 info.pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO)) {
    place_.view_mask = rendering->viewMask;
  }
}

void CommandBuffer::Record(Call& call) {
  RecordedCommand command = {&call.info()};
  if (recording_->has_contents) call.StartTiming();
  Before(call);
  if (call.info().role >= Role::kWork) {
    Work(call, command);
  } else {
    call.Forward();
  }
  if (recording_->has_contents) Keep(call, std::move(command));
  After(call);
}

void CommandBuffer::Work(Call& call, RecordedCommand& command) {
  place_.has_work = true;
  if (!place_.has_timestamp) Timestamp();
  if (recording_->last_breadcrumb == 0 || place_.worked_since_breadcrumb) Breadcrumb();
  command.is_timed = place_.times_draws && Timestamp();

  if (device_.traits.is_llvmpipe && !place_.worked_since_timestamp && MayAdd()) {
    if (const auto spare = TakeTimestampQuery())
      device_.FlushTimestamps(handle_, *recording_, *spare);
  }

  // Mesh shaders may not run under a query that counts vertices. Around a dispatch it would tell
  // nothing new, and llvmpipe crashes on one that begins before a graphics pipeline is bound.
  if (command.is_timed && family_.has_statistics && !place_.program_counts_statistics &&
      call.info().role == Role::kDraw && Views() == 1 &&
      std::string_view(call.info().name).find("Mesh") == std::string_view::npos) {
    command.statistics = recording_->TakeQuery(device_.resources, QueryKind::kStatistics, 1);
  }
  const std::optional<Query>& query = command.statistics;
  VkQueryPool pool = query ? recording_->PoolOf(*query) : VK_NULL_HANDLE;
  if (query) device_.vk.vkCmdBeginQuery(handle_, pool, recording_->IndexOf(*query), 0);
  call.Forward();
  if (query) device_.vk.vkCmdEndQuery(handle_, pool, recording_->IndexOf(*query));

  place_.worked_since_timestamp = place_.worked_since_breadcrumb = true;
  Follow(call);
}

void CommandBuffer::Keep(const Call& call, RecordedCommand command) {
  const auto pipeline_at = [this](VkPipelineBindPoint point) -> auto& {
    return place_.pipelines[std::min<size_t>(point, place_.pipelines.size() - 1)];
  };
  if (call.command() == Command::vkCmdBindPipeline) {
    const auto& bind = call.As<args::vkCmdBindPipeline>();
    std::shared_ptr pipeline = device_.objects.Find(VK_OBJECT_TYPE_PIPELINE, bind.pipeline);
    const Object unnamed = {VK_OBJECT_TYPE_PIPELINE, reinterpret_cast<uint64_t>(bind.pipeline)};
    pipeline_at(bind.pipelineBindPoint) = pipeline ? pipeline : std::make_shared<Object>(unnamed);
  } else if (std::string_view(call.info().name).starts_with("vkCmdBindDescriptorSets")) {
    for (VkDescriptorSet handle : SetsIn(kTypes[call.info().arguments_type], call.arguments())) {
      if (auto set = device_.objects.Find(VK_OBJECT_TYPE_DESCRIPTOR_SET, handle))
        command.sets.push_back(std::move(set));
    }
  } else if (std::string_view(call.info().name) == "vkCmdBindShadersEXT") {
    const auto& bind = call.As<BindShadersArguments>();
    for (const VkShaderStageFlagBits stage : std::span(bind.stages, bind.count)) {
      pipeline_at(stage == VK_SHADER_STAGE_COMPUTE_BIT ? VK_PIPELINE_BIND_POINT_COMPUTE
                                                       : VK_PIPELINE_BIND_POINT_GRAPHICS) = nullptr;
    }
  } else if (call.info().role == Role::kDraw) {
    command.pipeline = pipeline_at(VK_PIPELINE_BIND_POINT_GRAPHICS);
  } else if (call.info().role == Role::kDispatch) {
    command.pipeline = pipeline_at(std::string_view(call.info().name).starts_with("vkCmdDispatch")
                                       ? VK_PIPELINE_BIND_POINT_COMPUTE
                                       : VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
  }
  command.parameters = DescribeArguments(call);
  command.cpu_ns = call.duration_ns();
  recording_->steps.push_back(
      {.kind = Step::Kind::kCommand, .index = static_cast<uint32_t>(recording_->commands.size())});
  // The time of secondaries is their own.
  command.is_timed =
      command.is_timed && call.command() != Command::vkCmdExecuteCommands && Timestamp();
  recording_->commands.push_back(std::move(command));
  if (!place_.is_speculative) return;
  ++recording_->speculation;
  if (--device_.speculation_left <= 0) recording_->has_contents = false;
}

bool CommandBuffer::MayAdd() const {
  return place_.has_work && !recording_->is_opaque && !recording_->ends_suspended &&
         !place_.takes_only_secondaries;
}

uint32_t CommandBuffer::Views() const { return std::max(std::popcount(place_.view_mask), 1); }

std::optional<Query> CommandBuffer::TakeTimestampQuery() {
  return recording_->TakeQuery(device_.resources, QueryKind::kTimestamp, Views());
}

bool CommandBuffer::Timestamp() {
  if (!MayAdd()) return false;
  if (place_.has_timestamp && !place_.worked_since_timestamp) return true;
  const std::optional<Query> query = TakeTimestampQuery();
  if (!query) return false;
  device_.WriteTimestamp(handle_, *recording_, *query);
  place_.has_timestamp = true;
  place_.worked_since_timestamp = false;
  return true;
}

// Vulkan allows neither its barriers nor its write within a render pass.
void CommandBuffer::Breadcrumb() {
  if (recording_->breadcrumbs == nullptr || !MayAdd() || place_.is_in_pass) return;
  device_.resources.WriteMark(handle_, *recording_->breadcrumbs, ++recording_->last_breadcrumb);
  recording_->steps.push_back(
      {.kind = Step::Kind::kBreadcrumb, .index = recording_->last_breadcrumb});
  place_.worked_since_breadcrumb = false;
}

void CommandBuffer::Mark(Step::Kind kind, std::string name) {
  Timestamp();
  recording_->steps.push_back({.kind = kind, .name = std::move(name)});
}

}  // namespace hookline::vulkan
