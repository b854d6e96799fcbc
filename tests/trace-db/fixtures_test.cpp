#include <gmock/gmock.h>

#include "hookline/testing/scripted_trace.h"

namespace hookline::db {
namespace {

using ::testing::ElementsAre;
using testing::Select;

// The files were written once, by make_fixtures.cpp. They show that a format has not changed.
class Fixture : public ::testing::TestWithParam<const char*> {};

TEST_P(Fixture, OpensWhole) {
  const testing::ScratchDir dir;
  const Database db = Database::Open(
      dir.Write("copy", ReadWholeFile(std::string(HOOKLINE_FIXTURES "/") + GetParam())));

  EXPECT_THAT(Select(db, "SELECT * FROM zone WHERE id <= 5"),
              ElementsAre("1 1 1 main 100 6000000003 4999699553 0 - 1",  //
                          "2 1 2 tick 200 300 150 1 1 0",                //
                          "3 1 3 inlined 250 150 150 2 2 0",             //
                          "4 2 4 job 300 600 600 0 - 0",                 //
                          "5 1 2 tick 1000 1000300150 1000300150 1 1 0"));
  EXPECT_THAT(Select(db, "SELECT count(*), sum(ts), sum(dur), sum(self_dur) FROM zone"),
              ElementsAre("205 200060828850 7000307203 6000006603"));
  EXPECT_THAT(Select(db, "SELECT id, name, thread_id, ts, dur FROM frame"),
              ElementsAre("1 tick 1 200 300", "2 tick 1 1000 1000300150"));
  EXPECT_THAT(Select(db, "SELECT name, calls, total_dur, max_dur, partial FROM function_stats"),
              ElementsAre("main 1 6000000003 - 0", "tick 2 1000300450 1000300150 0",
                          "inlined 1 150 150 1", "job 201 6600 600 1"));
  EXPECT_THAT(
      Select(db, "SELECT is_excerpt, (SELECT count(overhead_dur) FROM marked_frame) FROM capture"),
      ElementsAre("0 0"));
  EXPECT_THAT(Select(db, "SELECT * FROM loss"), ElementsAre("2 400 50 0 stall"));
  EXPECT_THAT(
      Select(db,
             "SELECT t.name, tid, pid, cmdline FROM thread t JOIN process p ON p.id = process_id"),
      ElementsAre("t1 101 100 ./game --level 3", "t2 102 100 ./game --level 3"));
  EXPECT_THAT(Select(db, "SELECT symbol, file, line, module FROM function WHERE name = 'tick'"),
              ElementsAre("_Ztick src/game.cpp 20 game"));
  EXPECT_THAT(Select(db, "SELECT depth, calls, total_dur FROM call_tree ORDER BY total_dur"),
              ElementsAre("2 1 150", "0 201 6600", "1 2 1000300450", "0 1 6000000003"));
  EXPECT_THAT(Select(db, "SELECT kind, stake_dur FROM problem"), ElementsAre("loss 50"));
  EXPECT_THAT(Select(db, "SELECT dur FROM zone WHERE name = 'job' ORDER BY dur DESC LIMIT 2"),
              ElementsAre("600", "30"));

  EXPECT_THAT(Select(db, "SELECT running_dur, blocked_dur FROM frame_state WHERE id = 1"),
              ElementsAre("100 200"));
  EXPECT_THAT(Select(db, R"(
    SELECT group_concat(name || ':' || line) FROM sample JOIN stack ON stack.id = stack_id
      JOIN location l ON l.id = location_id JOIN stack_function f ON f.id = function_id)"),
              ElementsAre("inlined:7"));
}

INSTANTIATE_TEST_SUITE_P(Fixtures, Fixture, ::testing::Values("format-2.hlt", "format-4.db"),
                         [](const auto& info) {
                           return std::string_view(info.param).ends_with(".hlt") ? "Trace"
                                                                                 : "Database";
                         });

}  // namespace
}  // namespace hookline::db
