#include <gmock/gmock.h>

#include "hookline/db/scope.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::ErrorOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::ScriptedTrace;
using testing::Select;

using format::FrameMode;
using format::LossReason;

constexpr const char* kFrames = "SELECT id, name, thread_id, ts, dur FROM frame";

TEST(Frames, EachOutermostCallIsOneInOrderOfTime) {
  ScriptedTrace trace(FrameMode::kCall, "tick*");
  trace.Block(1, "0 tick{ 10 tick{ 20 }");
  trace.Block(2, "50 tick2{ 70 }");
  trace.Block(1, "30 tick2{ 40 } 100 } 200 tick{ 230 } 300 tick{");
  trace.EndTrack(1, 900);
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, kFrames),
              ElementsAre("1 tick 1 0 100", "2 tick2 2 50 20", "3 tick 1 200 30"));
  EXPECT_THAT(Select(db, "SELECT ts, dur FROM unfinished_frame"), ElementsAre("300 600"));
  EXPECT_THAT(Select(db, "SELECT z.ts FROM frame f JOIN zone z ON z.id = f.zone_id ORDER BY f.id"),
              ElementsAre("0", "50", "200"));
}

TEST(Frames, BetweenCallsOnEachThreadOverridesTheTrace) {
  ScriptedTrace trace(FrameMode::kCall, "other");
  trace.Block(1, "0 swap{ 10 swap{ 20 } } other{ } 100 swap{ 110 }");
  trace.Block(2, "150 swap{ 160 }");
  trace.Block(1, "300 swap{ 310 }");
  const Database db = Database::Open(trace.End(), {.frames = {FrameMode::kBetweenCalls, "swap"}});

  EXPECT_THAT(Select(db, kFrames), ElementsAre("1 swap 1 0 100", "2 swap 1 100 200"));
}

TEST(Frames, AnIntervalOverLostEventsIsNotAFrame) {
  ScriptedTrace trace(FrameMode::kBetweenCalls, "swap");
  trace.Write(format::Loss{1, 110, 150, 4, LossReason::kDropped});
  trace.Write(format::Loss{1, 120, 10, 4, LossReason::kDropped});
  trace.Write(format::Loss{1, 310, 50, 0, LossReason::kStall});
  trace.Write(format::Loss{2, 310, 50, 4, LossReason::kDropped});
  trace.Block(1, "0 swap{ } 100 swap{ } 200 swap{ } 300 swap{ } 400 swap{ } 500 swap{ }");
  trace.Write(format::Loss{0, 450, 0, 4, LossReason::kDropped});
  trace.DamagedBlock(1, "600 swap{ }");
  trace.Block(1, "700 swap{ } 800 swap{ }");
  trace.EndTrack(1, 810);
  trace.Block(1, "900 swap{ } 1000 swap{ }");

  EXPECT_THAT(Select(Database::Open(trace.End()), "SELECT ts, dur FROM frame"),
              ElementsAre("0 100", "300 100", "700 100", "900 100"));
}

TEST(Frames, TheLastIntervalIsUnfinishedIfItsThreadStoppedInAZone) {
  ScriptedTrace trace(FrameMode::kBetweenCalls, "swap");
  trace.Block(1, "0 main{ swap{ } 100 swap{ } 150 hang{");
  trace.Block(2, "0 main{ swap{ } 200 swap{ } 800 }");
  for (const format::TrackId track : {1, 2}) {
    const std::string name = fmt::format("mark{}", track);
    for (const int64_t ts : {0, 120})
      trace.Write(format::Notes{{{format::NoteKind::kFrameMark, track, ts, name}}});
    trace.EndTrack(track, 900);
  }
  EXPECT_THAT(Select(Database::Open(trace.End()), "SELECT name, ts, dur FROM unfinished_frame"),
              ElementsAre("swap 100 800", "mark1 120 780"));
}

TEST(Frames, PercentilesAreExactNearestRank) {
  std::vector<int64_t> durs(1000);
  for (int i = 0; i < 1000; ++i) durs[i] = int64_t{(i * 7 % 1000) + 1} * 1010;
  ScriptedTrace trace(FrameMode::kCall, "tick");
  trace.Calls(1, "tick", durs);
  const Database db = Database::Open(trace.End());

  for (const auto& [percent, rank] :
       {std::pair(0.0, 1), {7, 70}, {50.01, 501}, {99.9, 999}, {100, 1000}}) {
    EXPECT_EQ(db.FramePercentile(percent), rank * 1010) << percent;
  }
  EXPECT_THAT(ErrorOf([&] { return db.FramePercentile(101); }), HasSubstr("between 0 and 100"));
}

TEST(Frames, RefusalsNameTheCauseAndTheFix) {
  ScriptedTrace trace;
  trace.Declare("inlined", /*has_unguarded_copies=*/true);
  trace.Write(format::Switch{1, 0, false, {trace.Declare("muted")}});
  trace.Block(1, "0 World::Step{ inlined{ 10 } }");
  const std::string path = trace.End();
  const auto refusal = [&](const char* selector) {
    return ErrorOf([&] { Database::Open(path, {.frames = {FrameMode::kCall, selector}}); });
  };

  EXPECT_THAT(refusal("inlined"),
              AllOf(HasSubstr("HOOKLINE_ALWAYS"), HasSubstr("include inlined")));
  EXPECT_THAT(refusal("muted"), HasSubstr("it was off"));
  EXPECT_THAT(refusal("step"), HasSubstr("did you mean 'World::Step'?"));
  EXPECT_THAT(refusal("re:("), HasSubstr("bad regular expression"));
}

TEST(Frames, RefusingTheTracesOwnRuleKeepsTheRest) {
  for (const auto& [selector, cause] :
       {std::pair("tick", "HOOKLINE_ALWAYS"), {"re:(", "regular"}}) {
    ScriptedTrace trace(FrameMode::kCall, selector);
    trace.Block(1, "0 tick{ 10 }");
    trace.Declare("tick", /*has_unguarded_copies=*/true);
    const Database db = Database::Open(trace.End());

    EXPECT_THAT(Select(db, kFrames), IsEmpty());
    EXPECT_THAT(Select(db, "SELECT name FROM zone"), ElementsAre("tick"));
    EXPECT_THAT(ErrorOf([&] { return db.FramePercentile(99); }), HasSubstr(cause));
  }
}

TEST(Frames, CarryTheirOverheadAndOnlyTheFirstFewSettle) {
  for (const auto mode : {format::FrameMode::kCall, format::FrameMode::kBetweenCalls}) {
    testing::ScriptedTrace trace(mode, "tick");
    trace.Block(1, "1000 tick{ a{ } a{");
    trace.Block(1, "} a{ } 9000 } tick{ 9500 } 30000000 tick{ a{ } 30002000 } tick{ }");
    trace.Write(format::Switch{1, 5000, false, {trace.Declare("a")}, /*by_budget=*/true});
    trace.Write(format::Switch{1, 30001000, false, {trace.Declare("a")}, /*by_budget=*/true});
    const Database db = Database::Open(trace.End());
    EXPECT_THAT(testing::Select(db, "SELECT overhead_dur, settling FROM frame WHERE id <= 3"),
                ::testing::ElementsAre("80 1", "20 0", "40 0"));
    EXPECT_EQ(db.FramePercentile(100), mode == format::FrameMode::kCall ? 2000 : 29991000);
    EXPECT_EQ(WindowsOf(db, {.slowest_frames = 1}).front().from_ts,
              mode == format::FrameMode::kCall ? 30000000 : 9000);
  }
}

}  // namespace
}  // namespace hookline::db
