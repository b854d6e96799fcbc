#include "hookline/db/check.h"

#include <gmock/gmock.h>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::HasSubstr;
using testing::ScriptedTrace;

using format::LossReason;

// Frames of 100 ns on thread 1, then some of 900 ns, against a limit of 100 ns.
class Check : public ::testing::Test {
 protected:
  void AddFrames(size_t fast, size_t slow) {
    trace_.Calls(1, "tick", std::vector<int64_t>(fast, 100));
    trace_.Calls(1, "tick", std::vector<int64_t>(slow, 900));
  }
  void Lose(format::TrackId track, uint64_t events, LossReason reason = LossReason::kDropped) {
    trace_.Write(format::Loss{.track = track, .events = events, .reason = reason});
  }
  P99Check Judge() { return CheckP99(Database::Open(trace_.End()), 100); }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
};

TEST_F(Check, OnePercentMayBeOver) {
  AddFrames(198, 2);
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
}

TEST_F(Check, MoreMayNot) {
  AddFrames(197, 2);
  const P99Check check = Judge();
  EXPECT_EQ(check.verdict, Verdict::kOver);
  EXPECT_EQ(check.p99_dur, 900);
}

TEST_F(Check, NeedsAHundredFrames) {
  AddFrames(0, 99);
  EXPECT_THAT(Judge().reason, HasSubstr("at least 100 frames"));
}

TEST_F(Check, LossesThatCannotMatterLeaveTheVerdict) {
  AddFrames(1000, 0);
  Lose(1, 5);
  Lose(1, 0, LossReason::kStall);
  Lose(2, 1'000'000);
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
}

TEST_F(Check, LostFramesCouldBeSlow) {
  AddFrames(1000, 0);
  Lose(1, 50);
  EXPECT_THAT(Judge().reason, HasSubstr("could change the verdict"));
}

TEST_F(Check, LostFramesCouldBeFast) {
  AddFrames(100, 2);
  Lose(0, 500);
  EXPECT_EQ(Judge().verdict, Verdict::kCannotJudge);
}

TEST_F(Check, FarOverStaysOverDespiteALoss) {
  AddFrames(100, 50);
  Lose(1, 500);
  EXPECT_EQ(Judge().verdict, Verdict::kOver);
}

TEST_F(Check, ACutTraceCouldLackAnything) {
  AddFrames(1000, 0);
  EXPECT_THAT(CheckP99(Database::Open(trace_.Cut()), 100).reason, HasSubstr("(loss: cut)"));
}

TEST_F(Check, AFrameThatHungCountsAgainstAPass) {
  AddFrames(99, 1);
  trace_.Block(1, "tick{");
  trace_.EndTrack(1, 1'000'000);
  EXPECT_THAT(Judge().reason, HasSubstr("unfinished"));
}

}  // namespace
}  // namespace hookline::db
