// What the layer sends to the driver to get its results, as seen from below.
#include "vulkan_test.h"

namespace hookline::testing {
namespace {

using ::testing::StartsWith;

class Stalls : public Vulkan {
 protected:
  [[nodiscard]] std::string Count(const std::string& driver, const char* scenario,
                                  const Words& options = {"--gpu"}) const {
    return Run(Record(options, {Program("offscreen"), scenario},
                      {kWithCounting, "COUNTING_DRIVER=" + driver}));
  }

  [[nodiscard]] std::string Calls() const {
    return Sql(
        "SELECT substr(name, 5), calls FROM function_stats "
        "WHERE name GLOB 'GPU/*' AND name NOT GLOB '* *' ORDER BY 1");
  }

  // Results of an earlier run would lie before the submit.
  void ExpectSteadyResults() const {
    EXPECT_EQ(Calls(), "again,8;once,8;reused,8;simultaneous,8;submit,16;");
    EXPECT_EQ(Sql("SELECT sum(dur > 0 AND ts > submit_ts - 50000) FROM gpu_submission"), "16;");
  }
};

TEST_F(Stalls, TheTimelineAddsNoWaitBarrierSubmitOrCommandBuffer) {
  EXPECT_EQ(Count("hardware", "steady"),
            "0 waits, 0 barriers, reads on the host, 16 submits of 32 buffers\n");
  ExpectSteadyResults();
}

TEST_F(Stalls, WithoutHostResetsEachBatchGainsOneCommandBuffer) {
  EXPECT_EQ(Count("old", "steady"),
            "0 waits, 0 barriers, reads on the host, 16 submits of 48 buffers\n");
  ExpectSteadyResults();
}

TEST_F(Stalls, LlvmpipeIsNeverReadOnTheHostWhichWouldWaitForIdle) {
  EXPECT_THAT(Count("llvmpipe", "steady"), StartsWith("0 waits, 0 barriers, nothing on the host"));
  ExpectSteadyResults();
}

TEST_F(Stalls, WorkWhoseResultsNeverComeIsStillListed) {
  EXPECT_THAT(Count("forgetful", "twice"), StartsWith("1 waits"));
  EXPECT_EQ(Sql("SELECT command_buffers FROM gpu_submission"), "3;");
  EXPECT_EQ(Sql("SELECT count(*) FROM gpu_report"), "0;");
}

TEST_F(Stalls, OnlyACommandBufferThatIsPendingTwiceIsWaitedFor) {
  EXPECT_EQ(Count("hardware", "twice", {"--gpu-frame", "0"}),
            "1 waits, 1 barriers, reads on the host, 1 submits of 4 buffers\n");
  EXPECT_EQ(Calls(), "other,1;submit,1;twice,2;");
  EXPECT_EQ(Sql("SELECT count(DISTINCT ts) FROM gpu_command WHERE kind = 'dispatch'"), "3;");
}

}  // namespace
}  // namespace hookline::testing
