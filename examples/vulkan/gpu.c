#include "gpu.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT)
#define EXTENSION(gpu, function) ((PFN_##function)vkGetDeviceProcAddr((gpu)->device, #function))

void check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS) return;
  fprintf(stderr, "error %d from %s\n", result, call);
  exit(1);
}

void name(const struct Gpu* gpu, VkObjectType type, const void* handle, const char* text) {
  CHECK(EXTENSION(gpu, vkSetDebugUtilsObjectNameEXT)(
      gpu->device,
      INFO(VkDebugUtilsObjectNameInfoEXT, DEBUG_UTILS_OBJECT_NAME_INFO_EXT, .objectType = type,
           .objectHandle = (uint64_t)handle, .pObjectName = text)));
}

void begin_label(const struct Gpu* gpu, VkCommandBuffer commands, const char* text) {
  EXTENSION(gpu, vkCmdBeginDebugUtilsLabelEXT)(
      commands, INFO(VkDebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = text));
}

void end_label(const struct Gpu* gpu, VkCommandBuffer commands) {
  EXTENSION(gpu, vkCmdEndDebugUtilsLabelEXT)(commands);
}

/* The compiled shaders lie beside the program. */
static VkPipelineShaderStageCreateInfo load_stage(const struct Gpu* gpu, const char* file,
                                                  VkShaderStageFlagBits stage) {
  char program[PATH_MAX] = "";
  char path[PATH_MAX];
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) abort();
  snprintf(path, sizeof path, "%s/%s.spv", dirname(program), file);
  FILE* in = fopen(path, "rb");
  check(in != NULL ? VK_SUCCESS : VK_ERROR_UNKNOWN, path);
  uint32_t code[4096];
  const size_t bytes = fread(code, 1, sizeof code, in);
  fclose(in);
  VkShaderModule module;
  CHECK(vkCreateShaderModule(
      gpu->device,
      INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = bytes, .pCode = code),
      NULL, &module));
  name(gpu, VK_OBJECT_TYPE_SHADER_MODULE, module, file);
  return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
               .module = module, .pName = "main");
}

VkDeviceMemory allocate(const struct Gpu* gpu, VkMemoryRequirements needs, VkFlags properties) {
  VkPhysicalDeviceMemoryProperties all;
  vkGetPhysicalDeviceMemoryProperties(gpu->physical, &all);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (~all.memoryTypes[type].propertyFlags & properties))
    ++type;
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(gpu->device,
                         INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO,
                              .allocationSize = needs.size, .memoryTypeIndex = type),
                         NULL, &memory));
  return memory;
}

static void make_device(struct Gpu* gpu, int presents) {
  const char* extensions[] = {"VK_EXT_debug_utils", "VK_KHR_surface", "VK_KHR_xcb_surface"};
  CHECK(vkCreateInstance(
      INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
           .pApplicationInfo =
               INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3),
           .enabledExtensionCount = presents ? 3 : 1, .ppEnabledExtensionNames = extensions),
      NULL, &gpu->instance));
  uint32_t count = 1;
  CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, &gpu->physical));

  static const float priorities[64];
  VkQueueFamilyProperties families[8];
  VkDeviceQueueCreateInfo queues[8];
  count = 8;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
  for (uint32_t i = 0; i < count; ++i) {
    queues[i] = *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = i,
                      .queueCount = families[i].queueCount, .pQueuePriorities = priorities);
  }
  static const VkPhysicalDeviceVulkan13Features newer = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = VK_TRUE,
      .dynamicRendering = VK_TRUE};
  static const VkPhysicalDeviceFeatures2 basic = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                  (void*)&newer,
                                                  {.pipelineStatisticsQuery = VK_TRUE}};
  static const VkPhysicalDeviceVulkan11Features features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, (void*)&basic, .multiview = VK_TRUE};
  CHECK(vkCreateDevice(gpu->physical,
                       INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = &features,
                            .queueCreateInfoCount = count, .pQueueCreateInfos = queues,
                            .enabledExtensionCount = presents ? 1 : 0,
                            .ppEnabledExtensionNames = (const char*[]){"VK_KHR_swapchain"}),
                       NULL, &gpu->device));
  vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
  CHECK(vkCreateCommandPool(gpu->device,
                            INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO,
                                 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT),
                            NULL, &gpu->commands));
}

static void make_shared_buffer(struct Gpu* gpu) {
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  CHECK(vkCreateBuffer(
      gpu->device,
      INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 256,
           .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT),
      NULL, &gpu->buffer));
  name(gpu, VK_OBJECT_TYPE_BUFFER, gpu->buffer, "shared words");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(gpu->device, gpu->buffer, &needs);
  gpu->memory = allocate(
      gpu, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CHECK(vkBindBufferMemory(gpu->device, gpu->buffer, gpu->memory, 0));
  CHECK(vkMapMemory(gpu->device, gpu->memory, 0, VK_WHOLE_SIZE, 0, (void**)&gpu->shared));
  gpu->shared[0] = 0;

  CHECK(vkCreateDescriptorSetLayout(
      gpu->device,
      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
           .pBindings = &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT}),
      NULL, &gpu->set_layout));
  CHECK(vkCreateDescriptorPool(
      gpu->device,
      INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
           .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){type, 1}),
      NULL, &gpu->sets));
  CHECK(vkAllocateDescriptorSets(
      gpu->device,
      INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = gpu->sets,
           .descriptorSetCount = 1, .pSetLayouts = &gpu->set_layout),
      &gpu->set));
  vkUpdateDescriptorSets(
      gpu->device, 1,
      INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = gpu->set, .descriptorCount = 1,
           .descriptorType = type,
           .pBufferInfo = &(VkDescriptorBufferInfo){gpu->buffer, 0, VK_WHOLE_SIZE}),
      0, NULL);
}

struct Gpu open_gpu(int presents) {
  struct Gpu gpu;
  make_device(&gpu, presents);
  make_shared_buffer(&gpu);
  CHECK(vkCreatePipelineLayout(
      gpu.device,
      INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
           .pSetLayouts = &gpu.set_layout, .pushConstantRangeCount = 1,
           .pPushConstantRanges = &(VkPushConstantRange){STAGES, 0, 8}),
      NULL, &gpu.layout));
  const VkPipelineShaderStageCreateInfo stage =
      load_stage(&gpu, "spin.comp", VK_SHADER_STAGE_COMPUTE_BIT);
  CHECK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1,
                                 INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = stage, .layout = gpu.layout),
                                 NULL, &gpu.spin));
  name(&gpu, VK_OBJECT_TYPE_PIPELINE, gpu.spin, "spin");
  vkDestroyShaderModule(gpu.device, stage.module, NULL);
  return gpu;
}

void close_gpu(const struct Gpu* gpu) {
  vkDestroyPipeline(gpu->device, gpu->spin, NULL);
  vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
  vkDestroyDescriptorPool(gpu->device, gpu->sets, NULL);
  vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
  vkDestroyBuffer(gpu->device, gpu->buffer, NULL);
  vkFreeMemory(gpu->device, gpu->memory, NULL);
  vkDestroyCommandPool(gpu->device, gpu->commands, NULL);
  vkDestroyDevice(gpu->device, NULL);
}

VkCommandBuffer make_commands(const struct Gpu* gpu, VkCommandBufferLevel level, const char* text) {
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(
      gpu->device,
      INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = gpu->commands,
           .level = level, .commandBufferCount = 1),
      &commands));
  name(gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, commands, text);
  return commands;
}

VkImageView make_view(const struct Gpu* gpu, VkImage image, uint32_t layers) {
  VkImageView view;
  CHECK(vkCreateImageView(gpu->device,
                          INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = FORMAT,
                               .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers}),
                          NULL, &view));
  return view;
}

VkRenderPass make_pass(const struct Gpu* gpu, VkImageLayout final_layout, const void* next) {
  const VkAttachmentDescription target = {.format = FORMAT,
                                          .samples = VK_SAMPLE_COUNT_1_BIT,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          .finalLayout = final_layout};
  const VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
  VkRenderPass pass;
  CHECK(vkCreateRenderPass(
      gpu->device,
      INFO(VkRenderPassCreateInfo, RENDER_PASS_CREATE_INFO, .pNext = next, .attachmentCount = 1,
           .pAttachments = &target, .subpassCount = 1, .pSubpasses = &subpass),
      NULL, &pass));
  return pass;
}

VkPipeline make_grid_pipeline(const struct Gpu* gpu, VkRenderPass pass, const char* text) {
  const VkPipelineShaderStageCreateInfo stages[] = {
      load_stage(gpu, "grid.vert", VK_SHADER_STAGE_VERTEX_BIT),
      load_stage(gpu, "shade.frag", VK_SHADER_STAGE_FRAGMENT_BIT)};
  const VkGraphicsPipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
           .pColorAttachmentFormats = &(VkFormat){FORMAT}),
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState =
          INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
      .pInputAssemblyState =
          INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
               .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState =
          INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
               .viewportCount = 1, .pViewports = &(VkViewport){0, 0, SIZE, SIZE, 0, 1},
               .scissorCount = 1, .pScissors = &(VkRect2D){{0, 0}, {SIZE, SIZE}}),
      .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo,
                                  PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
      .pMultisampleState =
          INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
               .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
      .pColorBlendState =
          INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
               .attachmentCount = 1,
               .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      .layout = gpu->layout,
      .renderPass = pass};
  VkPipeline pipeline;
  CHECK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  name(gpu, VK_OBJECT_TYPE_PIPELINE, pipeline, text);
  for (int i = 0; i < 2; ++i) vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
  return pipeline;
}

void draw_grid(const struct Gpu* gpu, VkCommandBuffer commands, uint32_t columns, float extent) {
  const struct {
    uint32_t columns;
    float extent;
  } grid = {columns, extent};
  vkCmdPushConstants(commands, gpu->layout, STAGES, 0, sizeof grid, &grid);
  vkCmdDraw(commands, 3 * columns * columns, 1, 0, 0);
}

void spin(const struct Gpu* gpu, VkCommandBuffer commands, uint32_t groups, uint32_t rounds) {
  const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
  vkCmdBindPipeline(commands, point, gpu->spin);
  vkCmdBindDescriptorSets(commands, point, gpu->layout, 0, 1, &gpu->set, 0, NULL);
  vkCmdPushConstants(commands, gpu->layout, STAGES, 0, sizeof rounds, &rounds);
  vkCmdDispatch(commands, groups, 1, 1);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after) {
  vkCmdPipelineBarrier(
      commands, before, after, 0, 1,
      INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
      0, NULL, 0, NULL);
}
