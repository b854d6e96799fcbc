/* The Vulkan plumbing of the example. None of it knows of Hookline. */
#ifndef GPU_H
#define GPU_H

#include <vulkan/vulkan_core.h>

#define CHECK(call) check((call), #call)
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define SIZE 256

struct Gpu {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandPool commands;
  VkPipelineLayout layout;
  VkPipeline spin;
  /* What spin.comp shares with the CPU: `stop`, then `result`. */
  VkBuffer buffer;
  VkDeviceMemory memory;
  volatile uint32_t* shared;
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool sets;
  VkDescriptorSet set;
};

void check(VkResult result, const char* call);

/* It asks for every queue there is, and uses the first. */
struct Gpu open_gpu(int presents);
void close_gpu(const struct Gpu* gpu);

void name(const struct Gpu* gpu, VkObjectType type, const void* handle, const char* text);
void begin_label(const struct Gpu* gpu, VkCommandBuffer commands, const char* text);
void end_label(const struct Gpu* gpu, VkCommandBuffer commands);

VkDeviceMemory allocate(const struct Gpu* gpu, VkMemoryRequirements needs, VkFlags properties);
VkCommandBuffer make_commands(const struct Gpu* gpu, VkCommandBufferLevel level, const char* text);
VkImageView make_view(const struct Gpu* gpu, VkImage image, uint32_t layers);
VkRenderPass make_pass(const struct Gpu* gpu, VkImageLayout final_layout, const void* next);
/* For `pass`, or else for dynamic rendering. */
VkPipeline make_grid_pipeline(const struct Gpu* gpu, VkRenderPass pass, const char* text);

/* `columns` squared triangles, over `extent` times the screen's width and height. */
void draw_grid(const struct Gpu* gpu, VkCommandBuffer commands, uint32_t columns, float extent);
void spin(const struct Gpu* gpu, VkCommandBuffer commands, uint32_t groups, uint32_t rounds);
void barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after);

#endif
