#include <gmock/gmock.h>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::ScriptedTrace;
using testing::Select;

using Lines = std::vector<std::string>;

TEST(Import, PairsZonesAcrossBlocksAndThreads) {
  ScriptedTrace trace;
  trace.Block(1, "100 main{ 110 update{ 120 step{ 150 }");
  trace.Block(2, "130 job{ 400 }");
  trace.Block(1, "160 step{ 200 } 210 } 220 draw{ 300 } 310 }");
  const Database db = Database::Open(trace.End());

  EXPECT_EQ(Select(db, "SELECT id, thread_id, name, ts, dur, self_dur, depth, parent_id FROM zone"),
            (Lines{"1 1 main 100 210 30 0 -",    //
                   "2 1 update 110 100 30 1 1",  //
                   "3 1 step 120 30 30 2 2",     //
                   "4 2 job 130 270 270 0 -",    //
                   "5 1 step 160 40 40 2 2",     //
                   "6 1 draw 220 80 80 1 1"}));
  EXPECT_THAT(Select(db, "SELECT * FROM loss"), IsEmpty());
  EXPECT_THAT(Select(db, "SELECT ts, dur, clock, zones FROM capture"), ElementsAre("0 400 tsc 6"));
}

TEST(Import, KeepsNamesAndTheLatestOfEach) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{ 10 }");
  trace.Write(format::Track{.id = 1, .process = 1, .tid = 101, .name = "renamed"});
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, "SELECT * FROM process"), ElementsAre("1 100 game ./game --level 3"));
  EXPECT_THAT(Select(db, "SELECT id, process_id, tid, name FROM thread"),
              ElementsAre("1 1 101 renamed"));
  EXPECT_THAT(Select(db, "SELECT id, name, symbol, file, line, module FROM function"),
              ElementsAre("1 main _Zmain src/game.cpp 10 game"));
}

TEST(Import, TotalCountsRecursionOncePerThread) {
  ScriptedTrace trace;
  trace.Block(1, "0 fib{ 10 fib{ 20 add{");
  trace.Block(2, "0 fib{ 500 }");
  trace.Block(1, "30 fib{ 40 } 50 } 60 } 100 }");

  EXPECT_THAT(
      Select(Database::Open(trace.End()),
             "SELECT name, calls, total_dur, self_dur, min_dur, max_dur FROM function_stats"),
      ElementsAre("fib 4 600 580 10 500", "add 1 30 20 30 30"));
}

TEST(Import, UnfinishedZonesAreCallsButNotDurations) {
  ScriptedTrace trace;
  trace.Block(1, "0 main{ 0 tick{ 100 } tick{ 300 } tick{");
  trace.EndTrack(1, 310);
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(Select(db, "SELECT name, dur, self_dur FROM zone WHERE unfinished"),
              ElementsAre("main 310 0", "tick 10 10"));
  EXPECT_THAT(Select(db, R"(SELECT name, calls, unfinished_calls, total_dur,
                                   min_dur, p50_dur, p99_dur, max_dur FROM function_stats)"),
              ElementsAre("main 1 1 310 - - - -", "tick 3 1 310 100 100 200 200"));
}

TEST(Import, PartialMeansInlinedOrOffForAWhile) {
  ScriptedTrace trace;
  const auto change = [&](int64_t ts_ns, bool enabled, const std::string& name) {
    trace.Write(format::Switch{1, ts_ns, enabled, {trace.Declare(name)}});
  };
  change(0, true, "always");
  change(0, false, "late");
  change(10, true, "late");
  change(0, true, "muted");
  change(50, false, "muted");
  trace.Block(1, "20 always{ late{ muted{ inlined{ 100 } } } }");
  trace.Declare("inlined", /*has_unguarded_copies=*/true);
  change(100, false, "always");  // As the capture ends.

  EXPECT_THAT(Select(Database::Open(trace.End()), "SELECT name, partial FROM function_stats"),
              ElementsAre("always 0", "late 1", "muted 1", "inlined 1"));
}

TEST(Import, KeepsTimesThatAreNotWholeUnits) {
  ScriptedTrace trace;
  trace.Block(1, "0 a{ 10 }");
  trace.EndTrack(1, 1003);
  trace.Block(1, "1000 b{ 1020 } 1030 c{ 1040 }");

  EXPECT_THAT(Select(Database::Open(trace.End()), "SELECT name, ts, dur FROM zone"),
              ElementsAre("a 0 10", "b 1003 17", "c 1030 10"));
}

TEST(Import, RecursionTenThousandDeepInOneLargeBlock) {
  std::string script;
  int64_t now_ns = 0;
  for (int i = 0; i < 160'000; ++i) {
    script += fmt::format("{} {} ", now_ns += 10, i / 10'000 % 2 == 0 ? "f{" : "}");
  }
  ScriptedTrace trace;
  trace.Block(1, script);
  const Database db = Database::Open(trace.End());

  EXPECT_THAT(
      Select(db, R"(SELECT count(*), max(c.depth), sum(p.dur - c.dur = 20), sum(p.self_dur = 20)
                            FROM zone c JOIN zone p ON p.id = c.parent_id)"),
      ElementsAre("79992 9999 79992 79992"));
  EXPECT_THAT(Select(db, "SELECT calls, total_dur, self_dur FROM function_stats"),
              ElementsAre("80000 1599920 1599920"));
}

}  // namespace
}  // namespace hookline::db
