/* Uses Vulkan in the ways that a layer can get wrong, and never presents.
   Usage: offscreen SCENARIO, of those that `main` lists. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "scenario.h"

static VkCommandBuffer labelled_spin(const char* text, VkFlags usage, uint32_t groups) {
  VkCommandBuffer commands = begin(text, usage, NULL);
  begin_label(&gpu, commands, text);
  barrier(commands, ALL, ALL);
  spin(&gpu, commands, groups, 5000);
  end_label(&gpu, commands);
  return end(commands);
}

struct Target {
  VkImage image;
  VkDeviceMemory memory;
  VkImageView view;
  VkRenderPass pass;
  VkFramebuffer framebuffer;
  VkPipeline pipeline;
};

static struct Target make_target(uint32_t views, const char* text) {
  struct Target target;
  CHECK(vkCreateImage(gpu.device,
                      INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                           FORMAT, {SIZE, SIZE, 1}, 1, views, VK_SAMPLE_COUNT_1_BIT,
                           .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, .queueFamilyIndexCount = 2,
                           .pQueueFamilyIndices = DANGLING),
                      NULL, &target.image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(gpu.device, target.image, &needs);
  target.memory = allocate(&gpu, needs, 0);
  CHECK(vkBindImageMemory(gpu.device, target.image, target.memory, 0));
  target.view = make_view(&gpu, target.image, views);
  target.pass = make_pass(
      &gpu, VK_IMAGE_LAYOUT_GENERAL,
      INFO(VkRenderPassMultiviewCreateInfo, RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1,
           .pViewMasks = &(uint32_t){views > 1 ? (1U << views) - 1 : 0}));
  name(&gpu, VK_OBJECT_TYPE_RENDER_PASS, target.pass, text);
  CHECK(vkCreateFramebuffer(gpu.device,
                            INFO(VkFramebufferCreateInfo, FRAMEBUFFER_CREATE_INFO,
                                 .renderPass = target.pass, 1, &target.view, SIZE, SIZE, 1),
                            NULL, &target.framebuffer));
  target.pipeline = make_grid_pipeline(&gpu, target.pass, text);
  return target;
}

static void begin_pass(VkCommandBuffer commands, struct Target target, VkSubpassContents contents) {
  vkCmdBeginRenderPass(
      commands,
      INFO(VkRenderPassBeginInfo, RENDER_PASS_BEGIN_INFO, .renderPass = target.pass,
           target.framebuffer, {{0, 0}, {SIZE, SIZE}}, 1, &(VkClearValue){0}),
      contents);
}

static void labelled_draw(VkCommandBuffer commands, VkPipeline pipeline, const char* text) {
  begin_label(&gpu, commands, text);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  draw_grid(&gpu, commands, 3, 1);
  end_label(&gpu, commands);
}

static VkCommandBuffer with_secondaries(struct Target target) {
  VkCommandBuffer secondaries[3];
  for (int i = 0; i < 2; ++i) {
    secondaries[i] = begin(i ? "shared" : "single", i ? IN_PASS | SIMULTANEOUS : IN_PASS,
                           INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO,
                                .renderPass = target.pass));
    labelled_draw(secondaries[i], target.pipeline, "within");
    secondaries[2] = end(secondaries[i]);
  }
  VkCommandBuffer commands = begin("outer", 0, NULL);
  begin_pass(commands, target, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  vkCmdExecuteCommands(commands, 3, secondaries);
  vkCmdEndRenderPass(commands);
  return end(commands);
}

static VkCommandBuffer part_of_pass(struct Target target, VkPipeline pipeline, VkFlags flags,
                                    const char* text) {
  VkCommandBuffer commands = begin(text, 0, NULL);
  if (flags == VK_RENDERING_SUSPENDING_BIT) {
    begin_label(&gpu, commands, "spanning");
    barrier(commands, ALL, ALL);
  }
  vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .flags = flags,
                                     {{0, 0}, {SIZE, SIZE}}, 1, 0, 1,
                                     INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
                                          .imageView = target.view, VK_IMAGE_LAYOUT_GENERAL)));
  labelled_draw(commands, pipeline, "part");
  vkCmdEndRendering(commands);
  if (flags == VK_RENDERING_RESUMING_BIT) end_label(&gpu, commands);
  return end(commands);
}

/* It prints its own query's result, and leaves everything to `exit`. */
static void corners(void) {
  vkUpdateDescriptorSets(gpu.device, 1,
                         INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = gpu.set,
                              .descriptorCount = 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DANGLING,
                              &(VkDescriptorBufferInfo){gpu.buffer, 0, 64}, DANGLING),
                         0, NULL);
  const struct Target flat = make_target(1, "flat");
  const struct Target stereo = make_target(2, "stereo");
  VkPipeline dynamic = make_grid_pipeline(&gpu, VK_NULL_HANDLE, "dynamic");
  VkQueryPool queries;
  CHECK(vkCreateQueryPool(gpu.device,
                          INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO,
                               .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                               VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT),
                          NULL, &queries));

  VkCommandBuffer mixed = begin("mixed", 0, NULL);
  vkCmdResetQueryPool(mixed, queries, 0, 1);
  begin_label(&gpu, mixed, "ends \"inside\"");
  begin_pass(mixed, flat, VK_SUBPASS_CONTENTS_INLINE);
  end_label(&gpu, mixed);
  vkCmdBindPipeline(mixed, VK_PIPELINE_BIND_POINT_GRAPHICS, flat.pipeline);
  vkCmdBeginQuery(mixed, queries, 0, 0);
  draw_grid(&gpu, mixed, 5, 1);
  vkCmdEndQuery(mixed, queries, 0);
  vkCmdEndRenderPass(mixed);
  begin_pass(mixed, stereo, VK_SUBPASS_CONTENTS_INLINE);
  labelled_draw(mixed, stereo.pipeline, "eyes");
  vkCmdEndRenderPass(mixed);
  barrier(mixed, ALL, ALL);

  VkCommandBuffer twice = labelled_spin("twice", SIMULTANEOUS, 1);
  VkCommandBuffer all[] = {end(mixed),
                           twice,
                           twice,
                           end(begin("empty", 0, NULL)),
                           with_secondaries(flat),
                           part_of_pass(flat, dynamic, VK_RENDERING_SUSPENDING_BIT, "first"),
                           part_of_pass(flat, dynamic, VK_RENDERING_RESUMING_BIT, "second")};
  enum { kCount = sizeof all / sizeof(VkCommandBuffer) };
  VkCommandBufferSubmitInfo infos[kCount];
  for (int i = 0; i < kCount; ++i) {
    infos[i] =
        *INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = all[i]);
  }
  vkGetDeviceQueue(gpu.device, 0, 0, &gpu.queue);
  ((PFN_vkQueueBeginDebugUtilsLabelEXT)vkGetDeviceProcAddr(gpu.device,
                                                           "vkQueueBeginDebugUtilsLabelEXT"))(
      gpu.queue, INFO(VkDebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = "on queue"));
  CHECK(vkQueueSubmit2(gpu.queue, 1,
                       INFO(VkSubmitInfo2, SUBMIT_INFO_2, .commandBufferInfoCount = kCount, infos),
                       fence));
  await();
  uint32_t vertices = 0;
  CHECK(
      vkGetQueryPoolResults(gpu.device, queries, 0, 1, 4, &vertices, 4, VK_QUERY_RESULT_WAIT_BIT));
  printf("%u vertices\n", vertices);

  static const uint32_t mask = 1;
  static const VkDeviceGroupSubmitInfo group = {VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                                .commandBufferCount = 1, &mask};
  const struct Gpu first = gpu;
  for (int i = 0; i < 3; ++i) {
    CHECK(vkQueueSubmit(
        gpu.queue, 1,
        INFO(VkSubmitInfo, SUBMIT_INFO, .pNext = &group, .commandBufferCount = 1, &twice),
        VK_NULL_HANDLE));
  }
  gpu = open_gpu(0);
  submit(gpu.queue, 1, (VkCommandBuffer[]){labelled_spin("elsewhere", 0, 1)}, VK_NULL_HANDLE);
  CHECK(vkDeviceWaitIdle(gpu.device));
  close_gpu(&gpu);
  CHECK(vkDeviceWaitIdle(first.device));
}

/* Needs the layer of quirks. */
static void queues(void) {
  VkQueue second;
  VkQueue transfer;
  vkGetDeviceQueue(gpu.device, 0, 1, &second);
  vkGetDeviceQueue(gpu.device, 1, 0, &transfer);
  VkCommandBuffer moved = labelled_spin("moved", 0, 1);
  VkCommandBuffer shared = labelled_spin("shared", SIMULTANEOUS, 1);
  for (int i = 0; i < 4; ++i) {
    submit(i % 2 ? second : gpu.queue, 1, &moved, fence);
    await();
  }
  submit(gpu.queue, 1, &shared, VK_NULL_HANDLE);
  submit(second, 1, &shared, VK_NULL_HANDLE);

  CHECK(vkCreateCommandPool(
      gpu.device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = 1),
      NULL, &gpu.commands));
  VkCommandBuffer fill = begin("fill", 0, NULL);
  vkCmdFillBuffer(fill, gpu.buffer, 128, 4, 77);
  submit(transfer, 1, (VkCommandBuffer[]){end(fill)}, fence);
  await();
  printf("filled with %u\n", gpu.shared[32]);
}

/* The second dispatch would run for minutes, but ends with the input. If the device is lost, the
   program dies on the spot. */
static void stall(void) {
  VkCommandBuffer before = labelled_spin("before", 0, 1);
  VkCommandBuffer after = labelled_spin("after", 0, 1);
  submit(gpu.queue, 1, &before, fence);
  await();
  VkCommandBuffer commands = begin("stuck", 0, NULL);
  for (int i = 0; i < 3; ++i) {
    spin(&gpu, commands, i == 1 ? 65535 : 1 + i, 60000);
    barrier(commands, ALL, ALL);
  }
  submit(gpu.queue, 2, (VkCommandBuffer[]){before, end(commands)}, VK_NULL_HANDLE);
  submit(gpu.queue, 1, &after, fence);
  do {
    if (vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, 10000000) == VK_ERROR_DEVICE_LOST)
      raise(SIGKILL);
  } while (!input_has_ended(0));
  gpu.shared[0] = 1;
  await();
}

/* Submits only when the input ends. */
static void reuse(VkCommandBuffer commands) {
  puts("ready");
  fflush(stdout);
  input_has_ended(-1);
  for (int i = 0; i < 8; ++i) {
    submit(gpu.queue, 1, &commands, fence);
    await();
  }
}

/* It waits for a fence while no queue runs, as a program does that the display holds up. */
static void idle(void) {
  VkCommandBuffer commands = labelled_spin("brief", SIMULTANEOUS, 1);
  for (int i = 0; i < 4; ++i) {
    submit(gpu.queue, 1, &commands, VK_NULL_HANDLE);
    vkWaitForFences(gpu.device, 1, &fence, VK_TRUE, 150000000);
  }
  CHECK(vkDeviceWaitIdle(gpu.device));
}

/* A label over three command buffers in one submission, and then another in three. */
static void split(void) {
  for (int batch = 3; batch > 0; batch -= 2) {
    VkCommandBuffer parts[3];
    for (int i = 0; i < 3; ++i) {
      parts[i] = begin("part", 0, NULL);
      if (i == 0) begin_label(&gpu, parts[i], batch == 3 ? "joined" : "apart");
      barrier(parts[i], ALL, ALL);
      spin(&gpu, parts[i], 1, 5000);
      if (i == 2) end_label(&gpu, parts[i]);
      end(parts[i]);
    }
    for (int i = 0; i < 3; i += batch) {
      submit(gpu.queue, batch, parts + i, fence);
      await();
    }
  }
}

/* The ordinary uses of command buffers, with two submits in flight and no barrier. */
static void steady(void) {
  const VkFlags one_time = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
  VkCommandBuffer kept[] = {spin_alone(begin("kept", 0, NULL), "reused"),
                            spin_alone(begin("kept", SIMULTANEOUS, NULL), "simultaneous")};
  VkCommandBuffer again = make_commands(&gpu, PRIMARY, "again");
  for (int i = 0; i < 8; ++i) {
    VkCommandBuffer outer = begin("outer", one_time, NULL);
    VkCommandBuffer inner = begin(
        "inner", one_time, INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO));
    vkCmdExecuteCommands(outer, 1, (VkCommandBuffer[]){spin_alone(inner, "once")});
    CHECK(vkBeginCommandBuffer(again, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
    submit(gpu.queue, 2, (VkCommandBuffer[]){end(outer), spin_alone(again, "again")},
           VK_NULL_HANDLE);
    submit(gpu.queue, 2, kept, fence);
    await();
    vkFreeCommandBuffers(gpu.device, gpu.commands, 2, (VkCommandBuffer[]){outer, inner});
  }
  vkDestroyFence(gpu.device, fence, NULL);
}

static void twice(void) {
  VkCommandBuffer commands = spin_alone(begin("shared", SIMULTANEOUS, NULL), "twice");
  VkCommandBuffer other = spin_alone(begin("single", 0, NULL), "other");
  submit(gpu.queue, 3, (VkCommandBuffer[]){commands, other, commands}, fence);
  await();
}

/* Its calls' parameters fill more than all the memory that the recorder reads. */
static void huge(void) {
  VkMemoryBarrier barriers[64];
  for (int i = 0; i < 64; ++i) {
    barriers[i] = *INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = 0x1ffff, 0x1ffff);
  }
  VkCommandBuffer commands = begin("huge", 0, NULL);
  for (int i = 0; i < 1800; ++i)
    vkCmdPipelineBarrier(commands, ALL, ALL, 0, 64, barriers, 0, NULL, 0, NULL);
  reuse(labelled_spin("small", 0, 1));
}

/* More than are kept on the chance of reuse, and than are sent in one round. */
static VkCommandBuffer many_commands(void) {
  VkCommandBuffer commands = begin("big", 0, NULL);
  for (int i = 0; i < 21000; ++i) vkCmdSetLineWidth(commands, 1);
  return end(commands);
}

/* Writes to an array of descriptors, each given as its first element and its count. */
static void array(void) {
  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool pool;
  VkDescriptorSet set;
  VkPipelineLayout layout;
  CHECK(vkCreateDescriptorSetLayout(
      gpu.device,
      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
           &(VkDescriptorSetLayoutBinding){0, type, 4, VK_SHADER_STAGE_COMPUTE_BIT}),
      NULL, &set_layout));
  CHECK(vkCreateDescriptorPool(gpu.device,
                               INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
                                    .maxSets = 1, 1, &(VkDescriptorPoolSize){type, 4}),
                               NULL, &pool));
  CHECK(vkAllocateDescriptorSets(gpu.device,
                                 INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                      .descriptorPool = pool, 1, &set_layout),
                                 &set));
  CHECK(vkCreatePipelineLayout(gpu.device,
                               INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                                    .setLayoutCount = 1, &set_layout),
                               NULL, &layout));
  const VkDescriptorBufferInfo one = {gpu.buffer, 0, 64};
  const VkDescriptorBufferInfo buffers[] = {one, one, one, one};
  const uint32_t writes[][2] = {{1, 1}, {0, 4}, {0, 1}};
  for (int i = 0; i < 3; ++i) {
    vkUpdateDescriptorSets(gpu.device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, 0,
                                writes[i][0], writes[i][1], type, NULL, buffers),
                           0, NULL);
  }
  VkCommandBuffer commands = begin("array", 0, NULL);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
  submit(gpu.queue, 1, (VkCommandBuffer[]){end(commands)}, fence);
  await();
}

static void big(int is_killed) {
  many_commands();
  submit(gpu.queue, 1, (VkCommandBuffer[]){labelled_spin("small", 0, 1)}, fence);
  if (is_killed) raise(SIGKILL);
  await();
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  start();
  if (strcmp(argv[1], "corners") == 0) corners();
  if (strcmp(argv[1], "queues") == 0) queues();
  if (strcmp(argv[1], "stall") == 0) stall();
  if (strcmp(argv[1], "reuse") == 0) reuse(labelled_spin("early", 0, 1));
  if (strcmp(argv[1], "idle") == 0) idle();
  if (strcmp(argv[1], "split") == 0) split();
  if (strcmp(argv[1], "big") == 0) big(0);
  if (strcmp(argv[1], "killed") == 0) big(1);
  if (strcmp(argv[1], "hoard") == 0) reuse(many_commands());
  if (strcmp(argv[1], "array") == 0) array();
  if (strcmp(argv[1], "steady") == 0) steady();
  if (strcmp(argv[1], "twice") == 0) twice();
  if (strcmp(argv[1], "huge") == 0) huge();
  return 0;
}
