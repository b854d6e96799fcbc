// Commands that are newer than the tested driver, in a trace that is written here.
#include <sstream>

#include "hookline/format/gpu_records.h"
#include "hookline/testing/scripted_trace.h"
#include "vulkan_test.h"

namespace hookline::testing {
namespace {

using format::GpuItemKind;

class Bound : public Vulkan {
 protected:
  // Its id is its place among these calls, from 1.
  void Command(GpuItemKind kind, const char* name, std::string parameters = "{}") {
    std::erase(parameters, '\n');
    report_.items.push_back({.kind = kind, .name = name, .parameters = parameters});
  }
  void Set(const char* name, const char* parameters) {
    Command(GpuItemKind::kState, name, parameters);
  }

  void Write() {
    ScriptedTrace trace;
    trace.Block(1, "0 main{ 100 }");
    report_.items.push_back({.kind = GpuItemKind::kObject,
                             .name = "b",
                             .parameters = "writes of b",
                             .result = "descriptor set"});
    trace.Write(report_);
    std::filesystem::copy(trace.End(), folder() / "run.hlt");
  }

  // Each slot, and the id of the command that set it.
  [[nodiscard]] std::string At(int id) const {
    std::istringstream rows(View({"gpu-state", "--command-id", std::to_string(id)}));
    std::string state;
    for (std::string row; std::getline(rows, row, ';');)
      state += row.substr(0, row.find(",vkCmd")) + (row.ends_with("writes of b") ? " b;" : ";");
    return state;
  }

 private:
  format::GpuReport report_ = {.process = 1, .id = 1, .submission = 1};
};

TEST_F(Bound, CommandsThatTakeAStructureSetTheSameSlotsAsTheOlderOnes) {
  const char* both = R"({"pBindDescriptorSetsInfo":{"layout":"l","firstSet":1,
    "stageFlags":"VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT",
    "descriptorSetCount":2,"pDescriptorSets":["a","b"]}})";
  Set("vkCmdBindDescriptorSets2KHR", both);
  Set("vkCmdBindDescriptorSets2KHR", both);
  Set("vkCmdBindDescriptorSets", R"({"pipelineBindPoint":"VK_PIPELINE_BIND_POINT_GRAPHICS",
    "layout":"l","firstSet":1,"descriptorSetCount":1,"pDescriptorSets":["c"]})");
  Set("vkCmdPushConstants",
      R"({"stageFlags":"VK_SHADER_STAGE_VERTEX_BIT","offset":0,"pValues":"00"})");
  Set("vkCmdPushConstants2", R"({"pPushConstantsInfo":
    {"stageFlags":"VK_SHADER_STAGE_VERTEX_BIT","offset":0,"pValues":"01"}})");
  Set("vkCmdPushConstants2", R"({"pPushConstantsInfo":
    {"stageFlags":"VK_SHADER_STAGE_VERTEX_BIT","offset":8,"pValues":"02"}})");
  Command(GpuItemKind::kDraw, "vkCmdDraw");
  Command(GpuItemKind::kDispatch, "vkCmdDispatch");
  Write();
  const std::string constants = "PushConstants vertex 0,5;PushConstants vertex 8,6;";
  EXPECT_EQ(At(7), "DescriptorSet graphics 1,3;DescriptorSet graphics 2,2 b;" + constants);
  EXPECT_EQ(At(8), "DescriptorSet compute 1,2;DescriptorSet compute 2,2 b;" + constants);
  EXPECT_EQ(Sql("SELECT id FROM gpu_command WHERE remark = 'redundant'"), "2;");
}

TEST_F(Bound, ShaderObjectsAndPipelinesDisplaceEachOtherAtOneBindPoint) {
  const char* graphics = R"({"pipelineBindPoint":"VK_PIPELINE_BIND_POINT_GRAPHICS"})";
  Set("vkCmdBindPipeline", R"({"pipelineBindPoint":"VK_PIPELINE_BIND_POINT_COMPUTE"})");
  Set("vkCmdBindPipeline", graphics);
  Set("vkCmdBindShadersEXT", R"({"pStages":["VK_SHADER_STAGE_VERTEX_BIT"]})");
  Set("vkCmdBindShadersEXT", R"({"pStages":["VK_SHADER_STAGE_FRAGMENT_BIT"]})");
  Command(GpuItemKind::kDraw, "vkCmdDraw");
  Command(GpuItemKind::kDispatch, "vkCmdDispatch");
  Set("vkCmdBindPipeline", graphics);
  Command(GpuItemKind::kDraw, "vkCmdDraw");
  Write();
  EXPECT_EQ(At(5), "Shaders graphics fragment,4;Shaders graphics vertex,3;");
  EXPECT_EQ(At(6), "Pipeline compute,1;");
  EXPECT_EQ(At(8), "Pipeline graphics,7;");
}

}  // namespace
}  // namespace hookline::testing
