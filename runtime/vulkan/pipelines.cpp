// What a pipeline is made of. Most of a graphics pipeline's pointers may dangle if it has no use
// for them, so each is read only where the specification requires it to be valid.

#include <algorithm>

#include "chain.h"
#include "describe.h"
#include "objects.h"

namespace hookline::vulkan {
namespace {

void AddShader(const Objects& objects, const VkPipelineShaderStageCreateInfo& stage,
               Object& pipeline) {
  std::shared_ptr module = objects.Find(VK_OBJECT_TYPE_SHADER_MODULE, stage.module);
  const auto* code = FindInChain<VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  if (stage.module == VK_NULL_HANDLE && code != nullptr) {
    module = std::make_shared<Object>(Object{.code_hash = HashCode(*code)});
  }
  pipeline.shaders.push_back({DescribeStage(stage.stage), CutText(stage.pName), module});
}

bool IsDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount),
                            state) != 0;
}

Subpass TargetOf(const Objects& objects, const VkGraphicsPipelineCreateInfo& info) {
  if (info.renderPass != VK_NULL_HANDLE) return objects.SubpassOf(info.renderPass, info.subpass);
  const auto* target = FindInChain<VkPipelineRenderingCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (target == nullptr) return {};
  return {.has_color = target->colorAttachmentCount != 0,
          .has_depth = target->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                       target->stencilAttachmentFormat != VK_FORMAT_UNDEFINED};
}

// For a pipeline that takes nothing from libraries and is none itself.
std::vector<const void*> ValidPointers(const Objects& objects,
                                       const VkGraphicsPipelineCreateInfo& info) {
  VkShaderStageFlags stages = 0;
  for (const auto& each : std::span(info.pStages, info.stageCount)) stages |= each.stage;
  std::vector<const void*> valid = {&info.pStages, &info.pRasterizationState};
  if ((stages & VK_SHADER_STAGE_VERTEX_BIT) != 0) {
    valid.push_back(&info.pInputAssemblyState);
    if (!IsDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT))
      valid.push_back(&info.pVertexInputState);
  }
  if ((stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0)
    valid.push_back(&info.pTessellationState);
  if (info.pRasterizationState == nullptr ||
      info.pRasterizationState->rasterizerDiscardEnable != VK_FALSE) {
    return valid;
  }
  valid.insert(valid.end(), {&info.pViewportState, &info.pMultisampleState});
  if (const VkPipelineViewportStateCreateInfo* viewports = info.pViewportState) {
    if (!IsDynamic(info, VK_DYNAMIC_STATE_VIEWPORT)) valid.push_back(&viewports->pViewports);
    if (!IsDynamic(info, VK_DYNAMIC_STATE_SCISSOR)) valid.push_back(&viewports->pScissors);
  }
  const Subpass target = TargetOf(objects, info);
  if (target.has_depth) valid.push_back(&info.pDepthStencilState);
  // Blend state that is all dynamic leaves the list of attachments unread.
  if (target.has_color && !IsDynamic(info, VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT))
    valid.push_back(&info.pColorBlendState);
  return valid;
}

}  // namespace

// FNV-1a, which is easy to repeat on a .spv file.
uint64_t HashCode(const VkShaderModuleCreateInfo& info) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::as_bytes(std::span(info.pCode, info.codeSize / 4))) {
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

Object PipelineFrom(const Objects& objects, const VkGraphicsPipelineCreateInfo& info) {
  Object pipeline = {VK_OBJECT_TYPE_PIPELINE};
  const auto* libraries = FindInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  const auto* parts = FindInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  const uint32_t library_count = libraries != nullptr ? libraries->libraryCount : 0;
  for (uint32_t i = 0; i < library_count; ++i) {
    if (const auto library = objects.Find(VK_OBJECT_TYPE_PIPELINE, libraries->pLibraries[i])) {
      std::ranges::copy(library->shaders, std::back_inserter(pipeline.shaders));
    }
  }
  const bool is_whole = parts == nullptr && library_count == 0 &&
                        (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0;
  constexpr VkFlags kShaderParts = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                   VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  if (is_whole || (parts != nullptr && (parts->flags & kShaderParts) != 0)) {
    for (uint32_t i = 0; i < info.stageCount; ++i) AddShader(objects, info.pStages[i], pipeline);
  }
  pipeline.description = DescribeStructure(
      objects, &info, is_whole ? ValidPointers(objects, info) : std::vector<const void*>());
  return pipeline;
}

Object PipelineFrom(const Objects& objects, const VkComputePipelineCreateInfo& info) {
  Object pipeline = {.type = VK_OBJECT_TYPE_PIPELINE,
                     .description = DescribeStructure(objects, &info)};
  AddShader(objects, info.stage, pipeline);
  return pipeline;
}

}  // namespace hookline::vulkan
