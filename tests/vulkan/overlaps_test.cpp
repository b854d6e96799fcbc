// The layer's thread and state, against a program's other threads and its exit.
#include <chrono>
#include <thread>

#include "vulkan_test.h"

namespace hookline::testing {
namespace {

class Overlaps : public Vulkan {
 protected:
  static Words Scenario(const char* name, const std::string& driver,
                        const std::string& habit = "") {
    return Record({"--gpu"}, {Program("overlaps"), name},
                  {kOnlyCounting, "COUNTING_DRIVER=" + driver, "COUNTING_HABIT=" + habit});
  }

  [[nodiscard]] std::string CallsIn(const Words& command) const {
    EXPECT_THAT(Run(command), HasSubstr(" submits of "));
    return Calls();
  }
};

TEST_F(Overlaps, AnyThreadMayMakeTheDeviceOrExit) {
  EXPECT_EQ(CallsIn(Scenario("thread", "llvmpipe")), "submit,3;work,3;");
  EXPECT_EQ(CallsIn(Scenario("exit", "hardware")), "submit,3;work,3;");
}

TEST_F(Overlaps, WorkInAHandlerOfExitIsTimed) {
  EXPECT_EQ(CallsIn(Scenario("late", "hardware")), "early,1;late,2;submit,3;");
  EXPECT_EQ(CallsIn(Scenario("close", "llvmpipe")), "early,1;last,1;submit,2;");
}

TEST_F(Overlaps, AFenceMayBeResetBeforeItsSubmitReturns) {
  EXPECT_EQ(CallsIn(Scenario("handover", "hardware", "lingers")), "submit,1;work,1;");
}

TEST_F(Overlaps, NothingIsSubmittedWhileLlvmpipeReadsTheProgramsQuery) {
  EXPECT_EQ(CallsIn(Scenario("query", "llvmpipe", "lingers")), "submit,1;work,1;");
}

TEST_F(Overlaps, ThreadsMaySubmitToOneQueueAtOnce) {
  EXPECT_EQ(CallsIn(Scenario("throng", "llvmpipe", "dawdles")), "submit,40;");
}

TEST_F(Overlaps, WorkWhoseResultsNeverComeIsListedWithoutPilingUp) {
  Child child(Scenario("stay", "hardware", "forgets"), folder());
  const Words query = {HOOKLINE_EXECUTABLE, "query", "run.hlt",
                       "SELECT 'all' FROM gpu_submission WHERE number = 100 AND queue_thread_id"};
  const auto are_all_listed = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    return RunCommand(query, folder()).out.find("\nall") != std::string::npos;
  };
  for (int attempt = 0; !are_all_listed(); ++attempt) ASSERT_LT(attempt, 60);
  EXPECT_EQ(child.Wait().status, 0);
  EXPECT_EQ(Sql("SELECT count(dur), (SELECT count(*) FROM gpu_report) FROM gpu_submission"),
            "0,0;");
}

}  // namespace
}  // namespace hookline::testing
