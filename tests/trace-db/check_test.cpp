#include "hookline/db/check.h"

#include <gmock/gmock.h>

#include <bit>

#include "hookline/db/summary.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::HasSubstr;
using testing::ScriptedTrace;

using format::LossReason;

// Frames of 100 ns on thread 1, then some of 900 ns, against a limit of 100 ns.
class Limit : public ::testing::Test {
 protected:
  void AddFrames(size_t fast, size_t slow) {
    trace_.Calls(1, "tick", std::vector<int64_t>(fast, 100));
    trace_.Calls(1, "tick", std::vector<int64_t>(slow, 900));
  }
  void Lose(format::TrackId track, uint64_t events, LossReason reason = LossReason::kDropped) {
    trace_.Write(format::Loss{.track = track, .events = events, .reason = reason});
  }
  Finding Judge() {
    if (path_.empty()) path_ = trace_.End();
    return Check({path_}, {.rules = {rule_}}).at(0);
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  std::string path_;
  CheckRule rule_ = {.limit_ns = 100};
};

TEST_F(Limit, OnePercentMayBeOver) {
  AddFrames(198, 2);
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
}

TEST_F(Limit, MoreMayNot) {
  AddFrames(197, 2);
  const Finding check = Judge();
  EXPECT_EQ(check.verdict, Verdict::kOver);
  EXPECT_EQ(check.dur, 900);
}

TEST_F(Limit, NeedsAHundredFrames) {
  AddFrames(0, 99);
  EXPECT_THAT(Judge().reason, HasSubstr("at least 100 frames"));
}

TEST_F(Limit, LossesThatCannotMatterLeaveTheVerdict) {
  AddFrames(1000, 0);
  Lose(1, 5);
  Lose(1, 0, LossReason::kStall);
  Lose(2, 1'000'000);
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
}

TEST_F(Limit, LostFramesCouldBeSlow) {
  AddFrames(1000, 0);
  Lose(1, 50);
  EXPECT_THAT(Judge().reason, HasSubstr("could change the verdict"));
}

TEST_F(Limit, LostFramesCouldBeFast) {
  AddFrames(100, 2);
  Lose(0, 500);
  EXPECT_EQ(Judge().verdict, Verdict::kCannotJudge);
}

TEST_F(Limit, FarOverStaysOverDespiteALoss) {
  AddFrames(100, 50);
  Lose(1, 500);
  EXPECT_EQ(Judge().verdict, Verdict::kOver);
}

TEST_F(Limit, ACutTraceCouldLackAnything) {
  AddFrames(1000, 0);
  path_ = trace_.Cut();
  EXPECT_THAT(Judge().reason, HasSubstr("(loss: cut)"));
}

TEST_F(Limit, AFrameThatHungCountsAgainstAPass) {
  AddFrames(99, 1);
  trace_.Block(1, "tick{");
  trace_.EndTrack(1, 1'000'000);
  EXPECT_THAT(Judge().reason, HasSubstr("unfinished"));
}

TEST_F(Limit, OverheadOrAStallCouldBeAllThatIsOver) {
  AddFrames(100, 2);
  trace_.Write(format::Loss{1, 10'000, 1'700, 0, LossReason::kStall});
  EXPECT_THAT(Judge().reason, HasSubstr("overhead and stalls it may be only 80 ns"));
  rule_ = {.percentile = 50, .limit_ns = 90};
  EXPECT_EQ(Judge().verdict, Verdict::kCannotJudge);
  rule_.limit_ns = 70;
  EXPECT_EQ(Judge().causes.at(0).Function(), "tick");
}

TEST_F(Limit, AWarmUpIsLeftOutByCountOrByTime) {
  AddFrames(0, 5);
  AddFrames(100, 0);
  EXPECT_EQ(Judge().verdict, Verdict::kOver);
  ParseWarmUp("5", "", rule_.subject);
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
  ParseWarmUp("4.5 us", "", rule_.subject);
  EXPECT_EQ(Judge().frames, 100);
  ParseWarmUp("1s", "", rule_.subject);
  EXPECT_THAT(Judge().reason, HasSubstr("the warm-up takes all 105 frames"));
}

TEST_F(Limit, EachProcessHasItsOwnWarmUp) {
  for (const format::TrackId track : {1, 2}) {
    trace_.Calls(track, "tick", std::vector<int64_t>(5, 900));
    trace_.Calls(track, "tick", std::vector<int64_t>(100, 100));
  }
  trace_.Write(format::Track{.id = 2, .process = 2, .tid = 200, .name = "child"});
  for (const char* warm_up : {"5", "4.5us"}) {
    ParseWarmUp(warm_up, "", rule_.subject);
    EXPECT_EQ(Judge().frames, 200);
    EXPECT_EQ(Judge().verdict, Verdict::kPass);
  }
}

TEST_F(Limit, AFunctionIsTimedByItsOutermostCalls) {
  for (int64_t i = 0; i < 4; ++i) {
    trace_.Steps(1, i * 100'000, "solve{ +1 solve{ +1");
    trace_.Steps(1, (i * 100'000) + 2'000, fmt::format("solve{{ }} }} +{} }}", i));
  }
  rule_ = {.subject = {.function = "solve"}, .percentile = 100, .limit_ns = 4'000};
  EXPECT_EQ(Judge().Figures(),
            "max of calls of 'solve' is 5.00 µs and the limit 4.00 µs; 1 of 4 calls over it");
}

TEST_F(Limit, AFunctionThatWasMutedCannotBeJudged) {
  AddFrames(200, 0);
  trace_.Calls(1, "solve", std::vector<int64_t>(200, 50));
  trace_.Write(format::Switch{1, 500, false, {trace_.Declare("solve")}, true});
  rule_.subject.function = "solve";
  EXPECT_THAT(Judge().reason, HasSubstr("--enable 'solve'"));
}

TEST_F(Limit, AnyMarkedFramesCanBeChosen) {
  AddFrames(200, 0);
  for (int64_t i = 0; i <= 100; ++i)
    trace_.Write(format::Notes{{{format::NoteKind::kFrameMark, 1, 150 * i, "audio"}}});
  rule_.subject.frame_set = "audio";
  EXPECT_EQ(Judge().dur, 150);
  rule_.subject.frame_set = "audoi";
  EXPECT_THAT(testing::ErrorOf([this] { Judge(); }), HasSubstr("did you mean 'audio'"));
}

TEST_F(Limit, AnyMarkedFramesHaveTheirOverhead) {
  AddFrames(200, 0);
  // A mark's value is the thread's count of zones: here three of 20 ns in each frame.
  for (int64_t i = 0; i <= 100; ++i) {
    const auto zones = std::bit_cast<uint64_t>(3 * static_cast<double>(i));
    trace_.Write(format::Notes{{{format::NoteKind::kFrameMark, 1, 150 * i, "audio", 0, zones}}});
  }
  rule_.subject.frame_set = "audio";
  EXPECT_THAT(Judge().reason, HasSubstr("it may be only 90 ns"));
}

TEST_F(Limit, AHangAfterAMarkCountsOnlyForItsOwnFrames) {
  AddFrames(200, 0);
  trace_.Block(2, "0 mix{");
  for (int64_t i = 0; i <= 100; ++i)
    trace_.Write(format::Notes{{{format::NoteKind::kFrameMark, 2, 100 * i, "audio"}}});
  trace_.EndTrack(2, 1'000'000);
  rule_.percentile = 100;
  EXPECT_EQ(Judge().verdict, Verdict::kPass);
  EXPECT_EQ(Summarize(Database::Open(path_), 1).frames.unfinished_count, 0);
  rule_.subject.frame_set = "audio";
  EXPECT_THAT(Judge().reason, HasSubstr("unfinished"));
}

TEST_F(Limit, AnExcerptIsNoWholeRun) {
  ScriptedTrace excerpt(format::FrameMode::kCall, "tick", /*is_excerpt=*/true);
  excerpt.Calls(1, "tick", std::vector<int64_t>(200, 100));
  path_ = excerpt.End();
  EXPECT_THAT(Judge().reason, HasSubstr("an excerpt"));
  EXPECT_TRUE(Summarize(Database::Open(path_), 1).capture.is_excerpt);
}

}  // namespace
}  // namespace hookline::db
