// The options and messages of `hookline record`.

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

class Recording : public ProgramTest {
 protected:
  void SetUp() override {
    Build("a.c", R"(
      #include <time.h>
      long Now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
      ZONE void DrawSky(void) { Work(); }
      ZONE void DrawSea(void) { usleep(1000); }
      ZONE void Present(void) { Work(); }
      int main(int count, char** words) {
        long start = Now();
        for (int i = 0; i < 5 || count > 1; ++i) DrawSky(), DrawSea(), Present();
        printf("%ld AND %ld", start, Now());
      })");
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Recording);

TEST_P(Recording, LaterSelectorsWin) {
  Record({"--enable", "Draw*", "--disable", "*S*", "--enable", "re:Sea"});
  EXPECT_EQ(Calls(), "DrawSea 5");
  Record({"--disable", "Draw*", "--disable", "Now"});
  EXPECT_EQ(Calls(), "Present 5; main 1");
}

TEST_P(Recording, TheFrameFunctionIsAlwaysOn) {
  Record({"--frame", "DrawSea", "--disable", "*"});
  EXPECT_EQ(Query("SELECT count(*), min(dur) >= 1e6 FROM frame"), "5 1");
  Record({"--frame-between", "Present", "--enable", "DrawSky"});
  EXPECT_EQ(Query("SELECT count(*), min(dur) >= 1e6 FROM frame"), "4 1");
}

TEST_P(Recording, TimesAreTheProgramsOwnMonotonicClock) {
  for (const Words& clock : {Words{}, Words{"--monotonic-clock"}}) {
    const std::string range = Record(Words{"--enable", "DrawSea"} + clock);
    // With 5 µs of slack at each end.
    EXPECT_EQ(
        Query(fmt::format(
            "SELECT count(*) FROM zone WHERE ts + 5000 BETWEEN {0} AND ts + dur - 5000 BETWEEN {0}",
            range)),
        "5");
  }
}

TEST_P(Recording, ADurationEndsAnEndlessProgram) {
  Record({"--duration", "300 ms"}, {"./app", "forever"});
  EXPECT_EQ(Query("SELECT unfinished FROM zone WHERE name = 'main'"), "1");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Recording, MessagesToAClosedStreamDoNotLandInTheTrace) {
  Check(Words{"sh", "-c", R"("$@" 2>&-)", "sh"} +
        Hookline({"record", "--disable", "typo", "--", "./app"}));
  EXPECT_EQ(Losses(), "");
}

TEST_P(Recording, ATypoIsReportedWithNearNames) {
  const Outcome outcome = Run(Hookline({"record", "--enable", "drawsae", "--", "./app"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("'drawsae' matches no function; did you mean 'DrawSea'"));
}

TEST_P(Recording, ARunThatRecordsNothingSaysWhyAndKeepsTheOldTrace) {
  dir_.Write("run.hlt", "precious");
  for (const auto& [program, cause] :
       {std::pair{"true", "ran no instrumented code"}, {"./absent", "cannot run ./absent"}}) {
    const Outcome outcome = Run(Hookline({"record", "--", program}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_EQ(ReadWholeFile(dir_ / "run.hlt"), "precious");
  EXPECT_EQ(Check({"ls"}), "a.c\napp\ncache\nrun.hlt\n");
}

TEST_P(Recording, AFileThatCannotBeExecutedIsNotGivenToTheShell) {
  dir_.Write("text", "touch ran\n");
  dir_.Write("foreign", "\177ELF\ntouch ran\n");
  dir_.Write("orphan", "#!/no/such/shell\n");
  Check({"chmod", "+x", "text", "foreign", "orphan"});
  for (const auto& [program, cause] : {std::pair{"./text", "nor a script that starts with #!"},
                                       {"foreign", "neither a program for this machine"},
                                       {"orphan", "interpreter or dynamic loader"},
                                       {"a.c", "Permission denied"},
                                       {"absent", "not on PATH"}}) {
    const Outcome outcome =
        Run(Words{"env", "PATH=/usr/bin:/bin:"} + Hookline({"record", "--", program}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_FALSE(std::filesystem::exists(dir_ / "ran"));
}

TEST_P(Recording, TheSearchOfPathPassesOverWhatCannotRun) {
  Check({"sh", "-c", "mkdir -p first/app second; touch second/app"});
  Check(Words{"env", "PATH=none:first:second:."} +
        Hookline({"record", "--enable", "Present", "--", "app"}));
  EXPECT_EQ(Calls(), "Present 5");
}

}  // namespace
}  // namespace hookline::testing
