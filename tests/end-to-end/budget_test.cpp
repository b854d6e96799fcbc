// What the budget mutes. How close it comes to its figure is for the benchmark to judge.

#include "live_test.h"

namespace hookline::testing {
namespace {

using Budget = LiveTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Budget);

constexpr std::string_view kBusyFrames = R"(
  ZONE void Hot(void) { Work(); }
  ZONE void Wanted(void) { Work(); }
  ZONE void Rare(void) { usleep(30000); }
  ZONE void Physics(void) { for (int i = 0; i < 300000; ++i) Hot(); }
  ZONE void Tick(int n) { Physics(); for (int i = 0; i < 3000; ++i) Wanted(); if (n == 250) Rare(); Work(); }
  int main(void) { for (int n = 1; n <= 300; ++n) Tick(n); })";

TEST_P(Budget, MutesTheBusiestAndKeepsTheUpperTreeAndWhatWasNamed) {
  Build("a.c", kBusyFrames);
  Record({"--frame", "Tick", "--enable", "Wanted", "--budget", "5%"});
  EXPECT_EQ(Calls("NOT partial"), "Physics 300; Rare 1; Tick 300; Wanted 900000; main 1");
  EXPECT_EQ(Query("SELECT name, calls < 45e6 FROM function_stats WHERE partial"), "Hot 1");
  EXPECT_EQ(Query("SELECT DISTINCT name FROM function_switch JOIN function ON id = function_id "
                  "WHERE by_budget"),
            "Hot");
  EXPECT_EQ(Query("SELECT count(*), min(overhead_dur) > 0, sum(settling AND id = 250) FROM frame"),
            "300 1 0");
  EXPECT_THAT(Check(Hookline({"report", "run.hlt", "--top", "9"})), HasSubstr("Hot (partial)"));
}

TEST_P(Budget, SleepingBetweenFramesEarnsNothing) {
  Build("a.c", R"(
    ZONE void Hot(void) { Work(); }
    ZONE void Tick(void) { for (int i = 0; i < 300; ++i) Hot(); }
    int main(void) { for (int n = 0; n < 28; ++n) Tick(), usleep(16000); })");
  Record({"--frame", "Tick"});
  EXPECT_EQ(Query("SELECT name FROM function_stats WHERE partial"), "Hot");
}

TEST_P(Budget, AMutedFunctionComesBackWhenTheProgramCalmsDown) {
  StartProgram("a.c", R"(
    ZONE void Step(void) { Work(); }
    ZONE void Round(int n) { for (int i = 0; i < (n == 1 ? 100000000 : 1); ++i) Step(); })");
  StartRecorder({});
  DoRound();
  const Words list = Ctl({"list", "Step", "--format", "csv"});
  for (int attempt = 0; attempt < 100 && Check(list).find("auto,Step") == std::string::npos;
       ++attempt) {
    Check({"sleep", "0.1"});
  }
  DoRound();
  EXPECT_THAT(StopRecorder().err, HasSubstr("muted 1 busy function"));
  EXPECT_EQ(Query("SELECT count(*) FROM zone WHERE name = 'Step' AND "
                  "parent_id = (SELECT max(id) FROM zone WHERE name = 'Round')"),
            "1");
}

}  // namespace
}  // namespace hookline::testing
