#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "vulkan_test.h"

namespace hookline::testing {
namespace {

constexpr const char* kWithQuirks =
    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_TEST_quirks";

class Offscreen : public Vulkan {
 protected:
  // Reads the trace as it grows.
  void AwaitTimeout() const {
    for (int attempt = 0; attempt < 600; ++attempt) {
      const Words query = {HOOKLINE_EXECUTABLE, "query", "run.hlt", R"(
        SELECT 'stuck' FROM gpu_command
        WHERE progress = 'in flight' AND parameters ->> 'groupCountX' = 65535)"};
      if (RunCommand(query, folder()).out.find("\nstuck") != std::string::npos) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    FAIL() << "no time-out was reported";
  }

  [[nodiscard]] std::string LastProgress() const {
    return Sql(R"(
      SELECT parameters ->> 'groupCountX', progress FROM gpu_command
      WHERE kind = 'dispatch' AND report_id = (SELECT max(id) FROM gpu_report WHERE kind != 'frame')
        AND id > (SELECT max(id) FROM gpu_command WHERE name = 'stuck commands'))");
  }
};

TEST_F(Offscreen, AwkwardCommandBuffersStayValidAndAreTimed) {
  for (const Words& mode : {Words{"--gpu"}, Words{"--gpu-frame", "0", "--gpu-breadcrumbs"}}) {
    ASSERT_EQ(Run(Record(mode, {Program("offscreen"), "corners"})), "75 vertices\n");
    // The timeline alone does not wait for the first run's results.
    const std::string first_twice = mode.size() == 1 ? "" : "...twice;";
    EXPECT_EQ(ZonesOf(1),
              "on queue;.submit;..mixed commands;...flat render pass;....ends *inside*;"
              "...stereo render pass;....eyes;"
              "..twice commands;" +
                  first_twice +
                  "..twice commands;...twice;"
                  "..outer commands;...flat render pass;....single commands;.....within;"
                  "..spanning;...first commands;....render pass;.....part;"
                  "...second commands;....render pass;.....part;");
    EXPECT_EQ(Sql("SELECT count(dur), sum(command_buffers) FROM gpu_submission "
                  "GROUP BY queue_thread_id ORDER BY 1"),
              "1,1;4,10;");
  }
  // The program's own query and multiview leave a draw its time; a shared secondary has neither.
  EXPECT_EQ(Sql("SELECT dur NOT NULL, vertices_in FROM gpu_command WHERE kind = 'draw'"),
            "1,;1,;1,27;0,;0,;1,27;1,27;");
  EXPECT_EQ(Sql("SELECT count(*) FROM gpu_command WHERE remark NOT NULL"), "0;");
  EXPECT_EQ(Sql("SELECT count(*) FROM gpu_call WHERE NOT json_valid(parameters)"), "0;");
  EXPECT_EQ(Sql(R"(
    SELECT w ->> 'pImageInfo', w ->> '$.pBufferInfo[0].range'
    FROM (SELECT parameters -> '$.pDescriptorWrites[0]' AS w FROM gpu_call
          WHERE name = 'vkUpdateDescriptorSets' ORDER BY id DESC LIMIT 1))"),
            "0x8,64;");
  EXPECT_EQ(Sql(R"(
    SELECT DISTINCT substr(parameters ->> '$.pBeginInfo.pInheritanceInfo.renderPass', 1, 4)
    FROM gpu_call WHERE name = 'vkBeginCommandBuffer' AND parameters NOT LIKE '%"0x8"%')"),
            "flat;");
}

TEST_F(Offscreen, EachQueueIsATrackEvenWithoutCalibrationOrTimestamps) {
  ASSERT_EQ(Run(Record({"--gpu"}, {Program("offscreen"), "queues"}, {kWithQuirks})),
            "filled with 77\n");
  EXPECT_EQ(Sql(R"(
    SELECT name, clock, count(*), count(dur) FROM gpu_submission
    JOIN gpu_queue q ON q.thread_id = queue_thread_id JOIN thread t ON t.id = q.thread_id GROUP BY 1)"),
            "GPU queue 0.0,estimated,3,3;GPU queue 0.1,estimated,3,3;GPU queue 1.0,none,1,0;");
  EXPECT_EQ(ZonesOf(4), "submit;.moved commands;..moved;");
  EXPECT_EQ(ZonesOf(6), "submit;.shared commands;");
}

TEST_F(Offscreen, AStalledQueueIsReportedWhileItLasts) {
  Child child(
      Record({"--gpu-breadcrumbs", "--gpu-timeout", "200ms"}, {Program("offscreen"), "stall"}),
      folder());
  AwaitTimeout();
  const Outcome outcome = child.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("has a GPU queue that makes no progress"));
  EXPECT_EQ(LastProgress(), "1,completed;65535,in flight;3,not begun;1,not begun;");
  EXPECT_THAT(View({"gpu-hang", "--function", "in flight"}),
              ContainsRegex("in flight,2,vkCmdDispatch,spin [^,]*,COMPUTE main in spin.comp #"));
  EXPECT_THAT(Sql("SELECT summary FROM problem WHERE kind = 'gpu_hang'"),
              HasSubstr("and then went on; in flight: vkCmdDispatch with pipeline spin"));
}

TEST_F(Offscreen, ALostDeviceIsReportedThoughTheProgramDiesAtOnce) {
  Child child(
      Record({"--gpu-timeout", "200ms", "--gpu-frame", "3"}, {Program("offscreen"), "stall"},
             {kWithQuirks, "QUIRKS_LOSE_DEVICE_AT=trigger"}),
      folder());
  AwaitTimeout();
  std::ofstream(folder() / "trigger").close();
  EXPECT_EQ(child.WaitWithInputOpen().status, 128 + SIGKILL);
  EXPECT_EQ(Sql("SELECT kind FROM gpu_report ORDER BY id DESC LIMIT 2"), "frame;device lost;");
  EXPECT_EQ(Sql("SELECT DISTINCT name FROM gpu_call"), "vkWaitForFences;");
  // Without breadcrumbs, only whole submissions can be told apart.
  EXPECT_EQ(LastProgress(), "1,in flight;65535,in flight;3,in flight;1,not begun;");
  EXPECT_EQ(Sql("SELECT dur NOT NULL FROM gpu_submission"), "1;0;0;");
}

TEST_F(Offscreen, CtlCapturesAFrameWithWhatWasRecordedLongBefore) {
  for (const bool times_draws : {false, true}) {
    Child child(Record({times_draws ? "--gpu-draws" : "--gpu"}, {Program("offscreen"), "reuse"}),
                folder());
    child.AwaitOutput("ready\n");
    EXPECT_EQ(Hookline({"ctl", std::to_string(child.pid()), "gpu-frame"}), "");
    EXPECT_EQ(child.Wait().out, "ready\n");
    EXPECT_EQ(Sql("SELECT name FROM gpu_call"), "vkWaitForFences;vkResetFences;vkQueueSubmit;");
    EXPECT_EQ(Sql("SELECT substr(pipeline, 1, 4), dur NOT NULL FROM gpu_command "
                  "WHERE kind = 'dispatch'"),
              times_draws ? "spin,1;" : "spin,0;");
  }
}

TEST_F(Offscreen, WaitingForAFenceWhileNoQueueRunsIsNotTheGpusFault) {
  ASSERT_EQ(Run(Record({"--gpu"}, {Program("offscreen"), "idle"})), "");
  EXPECT_THAT(
      Rows({"query", "run.hlt", "--frame", "vkWaitForFences", "SELECT bound FROM gpu_frame"}),
      HasSubstr("present;"));
}

TEST_F(Offscreen, ALabelIsOneZoneOrCannotBeJudged) {
  const Outcome outcome =
      RunCommand(Record({"--gpu-frame", "1", "--gpu-frame", "2", "--gpu-frame", "50"},
                        {Program("offscreen"), "split"}),
                 folder());
  ASSERT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("frame 50 was not captured"), Not(HasSubstr("frame 2"))));
  EXPECT_THAT(View({"gpu-draws"}), AllOf(ContainsRegex("(^|;)1,,"), ContainsRegex("(^|;)2,,")));
  EXPECT_EQ(Sql("SELECT name, calls, partial FROM function_stats "
                "WHERE name IN ('GPU/apart', 'GPU/joined') ORDER BY 1"),
            "GPU/apart,3,1;GPU/joined,1,0;");
  const auto check = [this](const char* label) {
    return RunCommand(
        {HOOKLINE_EXECUTABLE, "check", "run.hlt", "--function", label, "--max", "100s"}, folder());
  };
  EXPECT_EQ(check("GPU/joined").status, 0);
  const Outcome refused = check("GPU/apart");
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.out + refused.err, HasSubstr("in pieces"));
}

TEST_F(Offscreen, ALargeFrameArrivesWholeOrIsMarked) {
  ASSERT_EQ(Run(Record({"--gpu-frame", "0"}, {Program("offscreen"), "big"})), "");
  EXPECT_EQ(Sql("SELECT sum(name = 'vkCmdSetLineWidth'), sum(name GLOB '(cut*') FROM gpu_call"),
            "21000,0;");
  ASSERT_EQ(Run(Record({"--gpu-frame", "0"}, {Program("offscreen"), "killed"}), 128 + SIGKILL), "");
  EXPECT_THAT(View({"gpu-calls", "--function", "no such call"}), HasSubstr("(cut short: "));
}

TEST_F(Offscreen, AHugeFrameWaitsForARecorderThatIsHeldUp) {
  Child child(Record({"--gpu-frame", "0"}, {Program("offscreen"), "huge"}, {"VK_INSTANCE_LAYERS="}),
              folder());
  child.AwaitOutput("ready\n");
  kill(child.pid(), SIGSTOP);
  child.SendInput("go");
  // Time to fill the shared memory, and then for a hook to give up.
  std::this_thread::sleep_for(std::chrono::milliseconds(2500));
  kill(child.pid(), SIGCONT);
  EXPECT_EQ(child.Wait().status, 0);
  EXPECT_EQ(Sql("SELECT sum(name = 'vkCmdPipelineBarrier'), sum(length(parameters)) > 26e6, "
                "sum(name GLOB '(cut*') FROM gpu_call"),
            "1801,1,0;");
}

TEST_F(Offscreen, OneCommandBufferCannotKeepMoreThanTheLimit) {
  Child child(Record({"--gpu"}, {Program("offscreen"), "hoard"}), folder());
  child.AwaitOutput("ready\n");
  EXPECT_EQ(Hookline({"ctl", std::to_string(child.pid()), "gpu-frame"}), "");
  EXPECT_EQ(child.Wait().out, "ready\n");
  EXPECT_EQ(Sql("SELECT sum(kind = 'state'), max(remark) FROM gpu_command"),
            "20000,contents not kept;");
}

TEST_F(Offscreen, ADescriptorWriteStaysUntilItIsWhollyReplaced) {
  ASSERT_EQ(Run(Record({"--gpu-frame", "0"}, {Program("offscreen"), "array"})), "");
  EXPECT_EQ(Sql("SELECT value ->> 'dstArrayElement', value ->> 'descriptorCount' "
                "FROM gpu_object, json_each(description)"),
            "0,4;0,1;");
}

TEST_F(Offscreen, MisuseIsExplained) {
  const auto error_of = [this](const Words& words) {
    return RunCommand(Words{HOOKLINE_EXECUTABLE, "record"} + words, folder()).err;
  };
  EXPECT_THAT(error_of({"--gpu", "--", "true"}), HasSubstr("true made no Vulkan instance"));
  EXPECT_THAT(error_of({"--gpu", "--pid", std::to_string(getpid())}),
              HasSubstr("--gpu needs -- COMMAND"));
  EXPECT_THAT(error_of({"--gpu-frame", "soon", "--", "true"}), HasSubstr("--gpu-frame"));
}

}  // namespace
}  // namespace hookline::testing
