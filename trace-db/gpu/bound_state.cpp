#include "gpu/bound_state.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <utility>

namespace hookline::db {
namespace {

// The bind point, stages or other qualifier, the first index, how many, and the pipeline layout.
// The commands whose names end in 2 have these in a structure.
constexpr const char* kReadSlotsSql = R"(
  SELECT lower(coalesce(replace(p ->> 'pipelineBindPoint', 'VK_PIPELINE_BIND_POINT_', ''),
                        replace(p ->> 'faceMask', 'VK_STENCIL_FACE_', ''),
                        replace(replace(coalesce(p ->> 'stageFlags',
                                                 (SELECT group_concat(value, ' | ')
                                                  FROM json_each(p, '$.pStages'))),
                                        'VK_SHADER_STAGE_', ''), '_BIT', ''),
                        '')),
         CAST(coalesce(p ->> 'firstSet', p ->> 'set', p ->> 'firstBinding', p ->> 'firstViewport',
                       p ->> 'firstScissor', p ->> 'firstAttachment',
                       iif(p ->> 'pValues' NOT NULL, p ->> 'offset', NULL)) AS INTEGER),
         CAST(coalesce(p ->> 'descriptorSetCount', p ->> 'setCount', p ->> 'bindingCount',
                       p ->> 'viewportCount', p ->> 'scissorCount', 1) AS INTEGER),
         p ->> 'layout', p ->> 'stageFlags' NOT NULL
  FROM (SELECT coalesce((SELECT value FROM json_each(given)
                         WHERE key GLOB 'p*Info' AND type = 'object'), given) AS p
        FROM (SELECT iif(json_valid(?1), ?1, '{}') AS given)))";

// Of a text such as `vertex | fragment`.
std::vector<std::string> StagesIn(const std::string& text) {
  std::vector<std::string> stages;
  std::istringstream stream(text);
  for (std::string stage; stream >> stage;) {
    if (stage != "|") stages.push_back(stage);
  }
  return stages;
}

std::set<std::string> BindPointsOf(const std::vector<std::string>& stages) {
  constexpr std::array kRayStages = {"raygen", "any_hit",      "closest_hit",
                                     "miss",   "intersection", "callable"};
  std::set<std::string> points;
  for (const std::string& stage : stages) {
    const auto begins_it = [&stage](const char* start) { return stage.starts_with(start); };
    if (std::ranges::any_of(kRayStages, begins_it)) {
      points.insert("ray_tracing_khr");
    } else {
      points.insert(stage == "compute" ? "compute" : "graphics");
    }
  }
  return points;
}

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

// Shader objects and pipelines displace each other, at their own bind point.
std::vector<std::string> BoundState::StemsOf(const std::string& noun, int64_t command_id) {
  const std::string qualifier = read_.Text(0);
  std::vector<std::string> stems;
  if (noun == "Shaders") {
    for (const std::string& stage : StagesIn(qualifier)) {
      const bool is_compute = stage == "compute";
      Unbind(is_compute ? "Pipeline compute" : "Pipeline graphics", command_id - 1);
      stems.push_back(is_compute ? "Shaders compute" : "Shaders graphics " + stage);
    }
  } else if (noun == "DescriptorSet" && read_.Int(4) != 0) {
    for (const std::string& point : BindPointsOf(StagesIn(qualifier)))
      stems.push_back("DescriptorSet " + point);
  } else {
    if (noun == "Pipeline") Unbind("Shaders " + qualifier, command_id - 1);
    stems.push_back(qualifier.empty() ? noun : noun + " " + qualifier);
  }
  return stems;
}

std::vector<std::string> BoundState::SlotsOf(int64_t command_id, const std::string& name,
                                             const std::string& parameters) {
  constexpr int64_t kMostSlots = 32;
  read_.Bind(parameters).Step();
  const std::string noun = NounOf(name);
  std::vector<std::string> slots;
  for (const std::string& stem : StemsOf(noun, command_id)) {
    // Sets that were bound through another layout may be lost, and so need binding again.
    if (noun == "DescriptorSet" && std::exchange(layouts_[stem], read_.Text(3)) != read_.Bytes(3))
      Disturb(stem);
    if (!read_.OptionalInt(1)) {
      slots.push_back(noun == "Viewport" || noun == "Scissor" ? stem + " 0" : stem);
      continue;
    }
    for (int64_t i = 0; i < std::min(read_.Int(2), kMostSlots); ++i)
      slots.push_back(fmt::format("{} {}", stem, static_cast<uint64_t>(read_.Int(1)) + i));
  }
  return slots;
}

bool BoundState::Set(int64_t command_id, const std::string& name, const std::string& parameters) {
  const std::vector<std::string> slots = SlotsOf(command_id, name, parameters);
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
