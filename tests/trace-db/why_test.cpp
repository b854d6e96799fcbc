#include "hookline/db/why.h"

#include <gmock/gmock.h>

#include "hookline/db/diff.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::ScriptedTrace;
using testing::Select;

constexpr int64_t kFrameGapNs = 1'000'000;

// 200 frames. In `script`, `+N` lets N microseconds pass.
void AddFrames(ScriptedTrace& trace, const std::function<std::string(int frame)>& script,
               format::TrackId track = 1) {
  for (int frame = 1; frame <= 200; ++frame) trace.Steps(track, frame * kFrameGapNs, script(frame));
}

std::string Times(int count, const std::string& script) {
  std::string all;
  while (count-- > 0) all += script + " ";
  return all;
}

bool IsSlow(int frame) { return frame % 100 == 50; }

class WhyTest : public ::testing::Test {
 protected:
  std::vector<std::string> Causes(const WhyQuestion& question = {}) {
    std::vector<std::string> lines;
    for (const Cause& cause : Why(Database::Open(trace_.End()), question).causes) {
      lines.push_back(
          fmt::format("{}: {} {:.0f}", cause.PathText(), cause.KindName(), cause.extra_dur / 1000));
      for (const std::string& more :
           {cause.mostly_in, cause.waiting_in, cause.lock, cause.holder}) {
        if (!more.empty()) lines.back() += ", " + more;
      }
    }
    return lines;
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
};

TEST_F(WhyTest, TellsSlowerCallsFromMoreAndNewOnes) {
  AddFrames(trace_, [](int frame) {
    return IsSlow(frame)
               ? "tick{ a{ +110 } " + Times(7, "b{ +1 c{ +9 } }") + "save{ +5 write{ +25 } } }"
               : "tick{ a{ +10 } b{ +1 c{ +9 } } }";
  });
  EXPECT_THAT(Causes(), ElementsAre("tick > a: slower calls 100", "tick > b: more calls 60, c",
                                    "tick > save: new calls 30, write"));
}

TEST_F(WhyTest, WorkThatOnlyMovedIsNoCause) {
  AddFrames(trace_, [](int frame) {
    return IsSlow(frame) ? "tick{ a{ +1 } b{ +1 solve{ +500 } } queue{ +5 pack{ +200 } } c{ +40 } }"
                         : "tick{ a{ +1 solve{ +500 } pack{ +200 } } b{ +1 } c{ +10 } }";
  });
  EXPECT_THAT(Causes(), ElementsAre("tick > c: slower calls 30", "tick > queue: new calls 5"));
}

TEST_F(WhyTest, WorkThatMovedAndGrewCountsByItsGrowth) {
  AddFrames(trace_, [](int frame) {
    return IsSlow(frame) ? "tick{ a{ +1 } b{ +1 solve{ +550 } } }"
                         : "tick{ a{ +1 solve{ +500 } } b{ +1 } }";
  });
  EXPECT_THAT(
      Why(Database::Open(trace_.End())).causes.at(0).Describe(),
      HasSubstr("solve +50.00 µs (slower calls: 550.0 µs of its own time in each, against 500.0"));
}

TEST_F(WhyTest, OneFrameCanBeChosen) {
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ a{{ +{} }} b{{ +{} }} }}", IsSlow(frame) ? 500 : 10,
                       frame == 7 ? 30 : 10);
  });
  EXPECT_THAT(Causes({.frame_ids = {{7, 7}}}), ElementsAre("tick > b: slower calls 20"));
}

TEST_F(WhyTest, ACallerThatBeginsWithTheFrameIsNoPartOfIt) {
  AddFrames(trace_, [](int frame) {
    return IsSlow(frame) ? "loop{ tick{ +90 } }" : "loop{ +1 tick{ +10 } +1 }";
  });
  EXPECT_THAT(Causes(), ElementsAre("tick: slower calls 80"));
}

TEST_F(WhyTest, AMutedFunctionNeverShiftsTheBlame) {
  trace_.Write(format::Switch{1, 0, false, {trace_.Declare("busy")}, true});
  for (const int frame : {50, 150}) {
    trace_.Write(format::Switch{1, frame * kFrameGapNs, true, {trace_.Declare("busy")}});
    trace_.Write(
        format::Switch{1, (frame + 1) * kFrameGapNs, false, {trace_.Declare("busy")}, true});
  }
  // Its 500 zones cost 10 microseconds.
  AddFrames(trace_, [](int frame) {
    return IsSlow(frame) ? "tick{ a{ " + Times(500, "busy{ +1 }") + "} b{ +40 } }"
                         : "tick{ a{ +490 } b{ +10 } }";
  });
  EXPECT_THAT(Causes(), ElementsAre("tick > b: slower calls 30", ": overhead 10"));
}

TEST_F(WhyTest, NamesTheWorkThatTheFrameWaitedForAndNoBystander) {
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ +2 join{{ +{} }} }}", IsSlow(frame) ? 210 : 10);
  });
  AddFrames(
      trace_, [](int frame) { return fmt::format("+2 job{{ +{} }}", IsSlow(frame) ? 209 : 9); }, 2);
  AddFrames(trace_, [](int) { return Times(333, "mix{ +3 }"); }, 3);
  EXPECT_THAT(Causes(), ElementsAre("job: slower calls 200, join"));
}

TEST_F(WhyTest, ABystanderThatIsBusyOnlyAtFirstIsNoCause) {
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ +2 sleep{{ +{} }} }}", frame == 50 ? 210 : 10);
  });
  AddFrames(trace_, [](int frame) { return frame < 55 ? Times(333, "mix{ +3 }") : "+1"; }, 2);
  EXPECT_THAT(Causes({.frame_ids = {{50, 50}}}), ElementsAre("tick > sleep: slower calls 200"));
}

TEST_F(WhyTest, NamesALockAndItsHolder) {
  using enum format::NoteKind;
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ push{{ +{} }} }}", IsSlow(frame) ? 110 : 10);
  });
  for (const int64_t ts : {50 * kFrameGapNs, 150 * kFrameGapNs}) {
    trace_.Steps(2, ts - 1000, "compact{ +200 }");
    trace_.Write(format::Notes{{{kLockWait, 2, ts - 500, "", 7, 0, "queue"},
                                {kLockHeld, 2, ts - 500, "", 7},
                                {kLockWait, 1, ts + 1000, "", 7, 0, "queue"},
                                {kLockRelease, 2, ts + 91'000, "", 7},
                                {kLockHeld, 1, ts + 91'000, "", 7},
                                {kLockRelease, 1, ts + 92'000, "", 7}}});
  }
  EXPECT_THAT(Causes(), ElementsAre("tick > push: lock wait 90, queue, t2 (102) in compact",
                                    "tick > push: slower calls 10"));
}

TEST_F(WhyTest, AStallIsNotTheFunctionsFault) {
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ a{{ +{} }} b{{ +{} }} }}", IsSlow(frame) ? 510 : 10,
                       IsSlow(frame) ? 30 : 10);
  });
  for (const int frame : {50, 150}) {
    trace_.Write(
        format::Loss{1, (frame * kFrameGapNs) + 1000, 500'000, 0, format::LossReason::kStall});
  }
  EXPECT_THAT(Causes(), ElementsAre(": stall 500", "tick > b: slower calls 20"));
}

TEST_F(WhyTest, ProblemsListPeriodicHitchesApartFromSpikes) {
  AddFrames(trace_, [](int frame) {
    return fmt::format("tick{{ +10 {} }}", frame % 20 == 0 ? "save{ +50 }"
                                           : frame == 33   ? "load{ +700 }"
                                                           : "");
  });
  trace_.Write(format::Loss{1, 0, 300, 0, format::LossReason::kStall});
  EXPECT_THAT(
      Select(Database::Open(trace_.End()),
             "SELECT kind, stake_dur, frame_id, summary FROM problem"),
      ElementsAre(
          HasSubstr(
              "spike 700000 33 frame 33 took 710.0 µs, against a usual 10.00 µs: load +700.0 µs"),
          HasSubstr("periodic 500000 20 10 slow frames, one every 20 frames (20.00 ms): save"),
          HasSubstr("loss 300 - stall")));
}

TEST_F(WhyTest, SteadyFramesHaveNoProblemsAndTinyCallsHaveOverhead) {
  AddFrames(trace_, [](int frame) { return fmt::format("tick{{ +{} }}", 10 + (frame % 7)); });
  EXPECT_THAT(Select(Database::Open(trace_.End()), "SELECT * FROM problem"), ElementsAre());
  ScriptedTrace busy;
  busy.Calls(1, "tiny", std::vector<int64_t>(1000, 50));
  EXPECT_THAT(Select(Database::Open(busy.End()), "SELECT kind, stake_dur, advice FROM problem"),
              ElementsAre(::testing::ContainsRegex("overhead 20000 .*tiny")));
}

TEST(DiffTest, MatchesByNameAndFoldsWhatOneSideLacks) {
  ScriptedTrace before(format::FrameMode::kCall, "tick");
  before.Write(format::Switch{1, 0, false, {before.Declare("muted")}, true});
  AddFrames(before, [](int) { return "tick{ a{ +100 } b{ +30 } c{ +10 } }"; });
  // Other ids, and recorded from within `main`.
  ScriptedTrace after(format::FrameMode::kCall, "tick");
  after.Block(1, "0 main{");
  AddFrames(after, [](int) { return "tick{ c{ +5 } b{ +30 added{ +20 } } a{ muted{ +100 } } }"; });
  const Difference difference = Diff(Database::Open(before.End()), Database::Open(after.End()));
  std::vector<std::string> lines;
  lines.reserve(difference.functions.size());
  for (const core::FunctionChange& change : difference.functions) {
    lines.push_back(
        fmt::format("{} {:.0f} {}", change.name, change.self_dur.change() / 1000, change.includes));
  }
  EXPECT_THAT(lines, ElementsAre("b 20 added", "c -5 ", "a -0 ", "tick 0 "));
  EXPECT_THAT(difference.percentiles[2], ::testing::FieldsAre(99, 140'000, 155'000));
}

}  // namespace
}  // namespace hookline::db
