// Programs that present, to an X server of their own.
#include "vulkan_test.h"

namespace hookline::testing {
namespace {

class Windowed : public Vulkan {
 protected:
  // A server that resets as a client leaves may refuse the next.
  static Words UnderXvfb(const Words& command) {
    return Words{"xvfb-run", "-a", "-s", "-noreset -screen 0 640x480x24"} + command;
  }
};

// Its command buffers are recorded once, for simultaneous use.
TEST_F(Windowed, VkcubeHasFramesSubmissionsAndAFrameInDepth) {
  const Outcome outcome = RunCommand(
      UnderXvfb(Record({"--gpu-frame", "4", "--gpu-timeout", "100s", "--enable", "nothing"},
                       {"vkcube", "--c", "12", "--width", "64", "--height", "64"},
                       {"VK_LOADER_DEBUG=layer", kWithCounting, "COUNTING_DRIVER=llvmpipe"})),
      folder());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(Not(HasSubstr("Validation")), ContainsRegex("(^|\n)0 query waits")));
  // So the validation layer sees what Hookline's adds.
  const std::string layers = outcome.err.substr(outcome.err.find("vkCreateDevice layer callstack"));
  EXPECT_THAT(layers.substr(layers.find("VK_LAYER_HOOKLINE")), HasSubstr("KHRONOS_validation"));

  EXPECT_EQ(Sql("SELECT name, count(*) FROM frame JOIN gpu_frame ON frame_id = id"), "present,11;");
  EXPECT_EQ(Sql("SELECT name, clock FROM gpu_queue JOIN thread ON id = thread_id"),
            "GPU queue 0.0,calibrated;");
  EXPECT_EQ(Sql("SELECT count(*), count(DISTINCT frame_id), sum(dur > 0) FROM gpu_submission"),
            "13,11,13;");
  EXPECT_EQ(ZonesOf(13), "submit;.commands;..render pass;");
  EXPECT_EQ(Sql("SELECT calls FROM function_stats WHERE name = 'vkQueuePresentKHR'"), "12;");
  EXPECT_EQ(Sql(R"(
    SELECT count(*) FROM flow a JOIN flow b USING (key) JOIN async_span s USING (key)
    WHERE a.step = 1 AND b.step = 2 AND b.thread_id IN (SELECT thread_id FROM gpu_queue)
      AND s.ts = a.ts AND s.ts + s.dur = b.ts)"),
            "13;");

  EXPECT_EQ(Sql("SELECT kind, frame_id FROM gpu_report"), "frame,4;");
  EXPECT_EQ(Sql("SELECT name FROM gpu_call"),
            "vkWaitForFences;vkResetFences;vkAcquireNextImageKHR;vkQueueSubmit;vkQueuePresentKHR;");
  EXPECT_EQ(Sql("SELECT vertices_in, primitives_in, dur > 0 FROM gpu_command WHERE kind = 'draw'"),
            "36,12,1;");
  EXPECT_EQ(Sql("SELECT slot FROM gpu_binding ORDER BY 1"),
            "DescriptorSet graphics 0;Pipeline graphics;Scissor 0;Viewport 0;");
  EXPECT_EQ(Sql("SELECT kind FROM problem WHERE kind GLOB 'gpu*'"), "");
}

TEST_F(Windowed, EveryFaultInTheExampleIsFound) {
  ASSERT_EQ(Run(UnderXvfb(
                Record({"--gpu-frame", "5", "--gpu-timeout", "100s"}, {Program("scene"), "40"}))),
            "");
  EXPECT_EQ(
      ZonesOf(2),
      "submit;.frame commands;..particles;..scene;...main render pass;....terrain;....forest;");
  // The clocks agree: each submission runs after its call, and ends before the wait for it does.
  EXPECT_EQ(Sql(R"(
    SELECT count(*) FROM gpu_submission s JOIN gpu_wait w USING (frame_id)
    WHERE name = 'vkQueueWaitIdle' AND s.ts > submit_ts - 50000
      AND s.ts + s.dur < w.ts + w.dur + 50000)"),
            "40;");

  EXPECT_EQ(Sql("SELECT kind, stake_dur > 0 FROM problem WHERE kind GLOB 'gpu*' ORDER BY 1"),
            "gpu_barriers,1;gpu_binds,1;gpu_clipped,1;gpu_idle,1;");
  EXPECT_THAT(Hookline({"report", "run.hlt"}),
              AllOf(HasSubstr("vkCmdDraw under 'forest', with 36 left of 3,600"),
                    HasSubstr("vkQueueWaitIdle is called within 40 frames")));
  EXPECT_EQ(Sql("SELECT name, remark FROM gpu_command WHERE remark NOT NULL"),
            "vkCmdPipelineBarrier,mergeable;vkCmdBindPipeline,redundant;vkCmdDraw,clipped;");

  EXPECT_THAT(
      View({"gpu-draws", "--function", "terrain"}),
      ContainsRegex("^1,5,20,[0-9]+,1200,400,400,[0-9]+,vkCmdDraw,scene > terrain,grid [^;]*;$"));
  EXPECT_THAT(View({"gpu-calls", "--function", "\"vertexcount\":10800"}),
              ContainsRegex("0,vkBeginCommandBuffer.*1,vkCmdBeginDebug.*scene.*2,vkCmdBeginDebug.*"
                            "forest[^;]*;[^;]*3,vkCmdDraw[^;]*;$"));
  EXPECT_THAT(View({"gpu-state", "--command-id", "26"}),
              AllOf(HasSubstr("Pipeline graphics,24,"), HasSubstr("FRAGMENT main in shade.frag"),
                    HasSubstr("VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST"), HasSubstr("3c00000000002041"),
                    Not(HasSubstr("Pipeline compute"))));
  EXPECT_THAT(View({"gpu-state", "--command-id", "8"}),
              ContainsRegex("DescriptorSet compute 0,[^;]*shared words"));

  EXPECT_EQ(Sql("SELECT bound FROM gpu_frame WHERE frame_id IN (20, 30)"), "cpu;gpu;");
  EXPECT_THAT(Rows({"why", "run.hlt", "--frame-id", "30", "--top", "1"}),
              ContainsRegex("^GPU/particles,.*,GPU graphics,vkQueueWaitIdle,.*GPU-bound"));
  EXPECT_THAT(Rows({"why", "run.hlt", "--frame-id", "20", "--top", "1"}),
              AllOf(HasSubstr("CPU-bound"), Not(HasSubstr("GPU/"))));
  EXPECT_THAT(Hookline({"check", "run.hlt", "--max", "1ns"}, 1), HasSubstr("PU-bound: "));
  EXPECT_THAT(Hookline({"check", "run.hlt", "--frame-set", "GPU", "--max", "1ns"}, 1),
              HasSubstr("40 of 40 frames over it"));

  ASSERT_EQ(Run(UnderXvfb(Record({"--gpu", "-o", "calm.hlt"}, {Program("scene"), "15"}))), "");
  EXPECT_THAT(Rows({"diff", "calm.hlt", "run.hlt"}),
              AllOf(ContainsRegex("gpu,GPU/particles,[0-9]"), HasSubstr("bound,gpu,"),
                    Not(HasSubstr("other_thread,GPU"))));
  EXPECT_EQ(Hookline({"profile", "calm.hlt", "--by", "gpu-calls"}, 2), "");
}

TEST_F(Windowed, SecondariesThatAreRecordedAnewAreTimedInEveryFrame) {
  ASSERT_EQ(Run(UnderXvfb(Record({"--gpu", "--gpu-timeout", "100s"}, {Program("crowd"), "3"}))),
            "");
  EXPECT_EQ(Sql("SELECT name, calls, min_dur > 0 FROM function_stats "
                "WHERE name IN ('GPU/crowd', 'GPU/far', 'GPU/group 7') ORDER BY 1"),
            "GPU/crowd,3,1;GPU/far,24,1;GPU/group 7,3,1;");
}

// It asks for nearly every structure that there is, through chains.
TEST_F(Windowed, VulkaninfosQuestionsAreAllCaptured) {
  const std::string out = Run(UnderXvfb(Record({"--gpu-frame", "0"}, {"vulkaninfo"})));
  EXPECT_THAT(out, AllOf(HasSubstr("llvmpipe"), Not(HasSubstr("Validation Error"))));
  EXPECT_EQ(Sql("SELECT count(*) > 100, min(json_valid(parameters)) FROM gpu_call"), "1,1;");
  EXPECT_THAT(View({"gpu-calls", "--function", "vkGetPhysicalDeviceProperties2"}),
              HasSubstr("VK_DRIVER_ID_MESA_LLVMPIPE"));
}

}  // namespace
}  // namespace hookline::testing
