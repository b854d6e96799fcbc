// What the layer sends to the driver to get its results, as seen from below.
#include "vulkan_test.h"

namespace hookline::testing {
namespace {

using ::testing::StartsWith;

class Stalls : public Vulkan {
 protected:
  static Words Lagging(const std::string& driver) {
    return {kWithCounting, "COUNTING_DRIVER=" + driver, "COUNTING_HABIT=lags"};
  }

  // The counts of waits and barriers when it is not recorded.
  [[nodiscard]] std::string PlainWaits(const Words& command) const {
    const std::string counts = Run(Environment({kOnlyCounting}) + command);
    EXPECT_THAT(counts, StartsWith("0 query waits"));
    return counts.substr(0, counts.find(';') + 1);
  }

  // Results of an earlier run would lie before the submit.
  [[nodiscard]] std::string TimedSubmissions() const {
    return Sql("SELECT sum(dur > 0 AND ts > submit_ts - 50000) FROM gpu_submission");
  }
};

// Of the command buffers, 32 are the program's, and 16 lie around the one for simultaneous use.
TEST_F(Stalls, TheTimelineAddsNoWaitOrBarrier) {
  const Words steady = {Program("offscreen"), "steady"};
  const std::string plain = PlainWaits(steady);
  for (const auto& [driver, rest] :
       {std::pair("hardware", " reads on the host, 16 submits of 48 buffers\n"),
        {"old", " reads on the host, 16 submits of 64 buffers\n"},
        {"llvmpipe", " nothing on the host"}}) {
    SCOPED_TRACE(driver);
    EXPECT_THAT(Run(Record({"--gpu"}, steady, Lagging(driver))), StartsWith(plain + rest));
    EXPECT_EQ(Calls(), "again,8;once,8;reused,8;simultaneous,8;submit,16;");
    EXPECT_EQ(TimedSubmissions(), "16;");
  }
}

TEST_F(Stalls, ACommandBufferInTwoFramesAtOnceIsTimedAsAWholeAndTheUserIsTold) {
  const Words flight = {Program("overlaps"), "flight"};
  const std::string plain = PlainWaits(flight);
  for (const char* driver : {"hardware", "llvmpipe"}) {
    SCOPED_TRACE(driver);
    const Outcome outcome = RunCommand(Record({"--gpu"}, flight, Lagging(driver)), folder());
    EXPECT_THAT(outcome.out, StartsWith(plain));
    EXPECT_THAT(outcome.err, HasSubstr("went untimed"));
    EXPECT_EQ(Calls(), "flight,1 partial;submit,10;");
    EXPECT_EQ(Sql("SELECT calls, partial FROM function_stats WHERE name = 'GPU/flight commands'"),
              "10,0;");
    EXPECT_EQ(TimedSubmissions(), "10;");
  }
}

TEST_F(Stalls, OneThatIsPendingTwiceAgainstTheRulesNeverGetsAnotherRunsTimes) {
  EXPECT_THAT(Run(Record({"--gpu"}, {Program("overlaps"), "reckless"},
                         Lagging("hardware") + Words{kOnlyCounting})),
              StartsWith("0 query waits, 9 other waits, 0 barriers"));
  EXPECT_EQ(Calls(), "flight,1 partial;submit,1 partial;");
  EXPECT_EQ(Sql("SELECT count(*), max(number) FILTER (WHERE dur > 0) FROM gpu_submission"),
            "10,10;");
}

TEST_F(Stalls, ACapturedFrameWaitsOnlyForACommandBufferThatIsPendingTwice) {
  EXPECT_EQ(
      Run(Record({"--gpu-frame", "0"}, {Program("offscreen"), "twice"}, Lagging("hardware"))),
      "1 query waits, 1 other waits, 1 barriers; reads on the host, 1 submits of 7 buffers\n");
  EXPECT_EQ(Calls(), "other,1;submit,1;twice,2;");
  EXPECT_EQ(Sql("SELECT count(DISTINCT ts) FROM gpu_command WHERE kind = 'dispatch'"), "3;");
}

}  // namespace
}  // namespace hookline::testing
