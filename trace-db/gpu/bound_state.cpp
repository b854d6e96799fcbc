#include "gpu/bound_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace hookline::db {
namespace {

// The bind point or other qualifier, the first index, how many, and the pipeline layout.
constexpr const char* kReadSlotsSql = R"(
  SELECT lower(coalesce(replace(p ->> 'pipelineBindPoint', 'VK_PIPELINE_BIND_POINT_', ''),
                        replace(p ->> 'faceMask', 'VK_STENCIL_FACE_', ''),
                        replace(replace(p ->> 'stageFlags', 'VK_SHADER_STAGE_', ''), '_BIT', ''),
                        '')),
         CAST(coalesce(p ->> 'firstSet', p ->> 'set', p ->> 'firstBinding', p ->> 'firstViewport',
                       p ->> 'firstScissor', p ->> 'firstAttachment',
                       iif(p ->> 'pValues' NOT NULL, p ->> 'offset', NULL)) AS INTEGER),
         CAST(coalesce(p ->> 'descriptorSetCount', p ->> 'bindingCount', p ->> 'viewportCount',
                       p ->> 'scissorCount', 1) AS INTEGER),
         p ->> 'layout'
  FROM (SELECT iif(json_valid(?1), ?1, '{}') AS p))";

// Commands that share a noun set the same thing.
std::string NounOf(std::string_view name) {
  if (name.find("Descriptor") != std::string_view::npos && name != "vkCmdBindDescriptorBuffersEXT")
    return "DescriptorSet";
  for (const std::string_view prefix : {"vkCmd", "Bind", "Set"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"EXT", "KHR", "2", "WithCount"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return std::string(name);
}

}  // namespace

BoundState::BoundState(const Connection& connection)
    : read_(connection, kReadSlotsSql),
      insert_(connection, "INSERT INTO gpu_binding VALUES (?, ?, ?)") {}

std::vector<std::string> BoundState::SlotsOf(const std::string& name,
                                             const std::string& parameters) {
  constexpr int64_t kMostSlots = 32;
  read_.Bind(parameters).Step();
  const std::string noun = NounOf(name);
  const std::string stem = read_.Bytes(0).empty() ? noun : noun + " " + read_.Text(0);
  // Sets that were bound through another layout may be lost, and so need binding again.
  if (noun == "DescriptorSet" && std::exchange(layouts_[stem], read_.Text(3)) != read_.Bytes(3))
    Disturb(stem);
  if (!read_.OptionalInt(1)) return {noun == "Viewport" || noun == "Scissor" ? stem + " 0" : stem};
  std::vector<std::string> slots(std::clamp<int64_t>(read_.Int(2), 0, kMostSlots));
  for (uint64_t i = read_.Int(1); std::string& slot : slots) slot = fmt::format("{} {}", stem, i++);
  return slots;
}

bool BoundState::Set(int64_t command_id, const std::string& name, const std::string& parameters) {
  // Shader objects and pipelines displace each other.
  if (name == "vkCmdBindPipeline") Disturb("Shaders");
  if (name == "vkCmdBindShadersEXT") Unbind("Pipeline", command_id - 1);
  const std::vector<std::string> slots = SlotsOf(name, parameters);
  const std::string call = name + parameters;
  const bool is_cut = parameters.find("…") != std::string::npos;
  bool is_redundant = name.starts_with("vkCmdBind") && !is_cut && !slots.empty();
  for (const std::string& slot : slots) {
    const auto [entry, is_new] = slots_.try_emplace(slot);
    if (!is_new) insert_.Run(entry->second.command_id, command_id - 1, slot);
    is_redundant &= entry->second.call == call;
    entry->second = {command_id, call};
  }
  return is_redundant;
}

void BoundState::Disturb(std::string_view prefix) {
  for (auto each = slots_.lower_bound(std::string(prefix));
       each != slots_.end() && each->first.starts_with(prefix); ++each) {
    each->second.call.clear();
  }
}

void BoundState::Unbind(std::string_view prefix, int64_t last_command_id) {
  for (auto each = slots_.lower_bound(std::string(prefix));
       each != slots_.end() && each->first.starts_with(prefix); each = slots_.erase(each)) {
    insert_.Run(each->second.command_id, last_command_id, each->first);
  }
}

void BoundState::Clear(int64_t last_command_id) {
  Unbind("", last_command_id);
  layouts_.clear();
}

}  // namespace hookline::db
