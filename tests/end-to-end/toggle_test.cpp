// `hookline ctl`, groups and presets.

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "live_test.h"

namespace hookline::testing {
namespace {

class Toggle : public LiveTest {
 protected:
  void SetUp() override {
    StartProgram("a.cpp", R"(
      HOOKLINE_GROUP("draw") void Sky() { Work(); }
      HOOKLINE_GROUP_BEGIN("physics")
      struct Body { void Move(); ZONE int operator*() { Work(); return 0; } };
      HOOKLINE_GROUP_END
      ZONE void Body::Move() { Work(); }
      ZONE void Sound() { Work(); }
      HOOKLINE_NEVER void Round(int) { Body body; Sky(); body.Move(); *body; Sound(); })");
  }

  std::string States() {
    return Check(Words{"sh", "-c",
                       "\"$@\" --format csv | cut -d, -f1,2 | tail -n +2 | sort -t, -k2 | xargs",
                       "sh"} +
                 Ctl({"list"}));
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Toggle);

TEST_P(Toggle, GroupsSwitchBetweenRoundsAndTheTraceSaysWhen) {
  StartRecorder({"--enable", "group:draw"});
  DoRound();
  Check(Ctl({"enable", "group:physics", "Sound"}));
  DoRound();
  Check(Ctl({"disable", "*"}));
  Check(Ctl({"enable", "file:a.cpp"}));
  Check(Ctl({"disable", "re:^S"}));
  DoRound();
  StopRecorder();
  EXPECT_EQ(Tree(), "Sky Sky Body::Move Body::operator* Sound Body::Move Body::operator*");
  EXPECT_EQ(
      Query(
          "SELECT enabled, (SELECT count(*) FROM zone z WHERE z.ts < s.ts) FROM function_switch s "
          "JOIN function ON id = function_id WHERE name = 'Sound' ORDER BY ts"),
      "0 0; 1 1; 0 5; 1 5; 0 5");
  EXPECT_EQ(Query("SELECT min(partial) FROM function_stats"), "1");
}

TEST_P(Toggle, ListsProgramsAndFunctionsWithOrWithoutARecorder) {
  const Words list_programs = Hookline({"ctl", "--format", "csv"});
  EXPECT_THAT(Check(list_programs), HasSubstr(fmt::format("\n{},app,,./app\n", program_->pid())));
  EXPECT_EQ(States(), "off,Body::Move off,Body::operator* off,Sky off,Sound\n");
  EXPECT_THAT(Run(Ctl({"enable", "Sky"})).err, HasSubstr("nobody is recording"));

  StartRecorder({"--budget", "2,5 %", "--enable", "Sky", "--disable", "Sound"});
  EXPECT_THAT(Check(list_programs), HasSubstr(fmt::format(",app,{},", recorder_->pid())));
  EXPECT_EQ(States(), "auto,Body::Move auto,Body::operator* on,Sky off,Sound\n");
  const Outcome typo = Run(Ctl({"enable", "group:phisics"}));
  EXPECT_EQ(typo.status, 2);
  EXPECT_THAT(typo.err, HasSubstr("did you mean 'physics'"));
  StopRecorder();
  EXPECT_EQ(States(), "off,Body::Move off,Body::operator* off,Sky off,Sound\n");
}

TEST_P(Toggle, APresetAddsGroupsAndReadsTheSameFromWindows) {
  dir_.Write("p.toml",
             "\xef\xbb\xbf"
             "Disable = '*'\r\nenable = [ \"group:loud\" ]\r\n\r\n"
             "[groups]\r\nloud = ['S*']  # two\r\nstar = 'Body::operator*'\r\n");
  StartRecorder({"--preset", "p.toml", "--disable", "Sky"});
  DoRound();
  Check(Ctl({"enable", "group:star"}));
  Check(Ctl({"save", "saved.toml"}));
  StopRecorder();
  EXPECT_EQ(Tree(), "Sound");

  StartRecorder({"--preset", "saved.toml"});
  DoRound();
  StopRecorder();
  EXPECT_EQ(Tree(), "Body::operator* Sound");
}

TEST_P(Toggle, AMistakeInAPresetNamesItsLineAndLikelyMeaning) {
  for (const auto& [text, message] :
       {std::pair{"\nenabel = ['a']", "p.toml:2: unknown key 'enabel'; did you mean 'enable'"},
        {"enable = [\n'a',\n3]", "p.toml:3: expected a selector in quotes"},
        {"enable = [Sky]", "p.toml:1: "},
        {"disable = 'fille:a.c'", "p.toml:1: unknown prefix 'fille:'"},
        {"[groups]\na = 'b'\nenable = 'group:a'", "p.toml:3: 'enable' here would name a group"}}) {
    const Outcome outcome = Run(AttachCommand() + Words{"--preset", dir_.Write("p.toml", text)});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

using Toggling = LiveTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Toggling);

TEST_P(Toggling, ARuleAppliesToALibraryLoadedLater) {
  Build("late.c", "ZONE void Late(void) { Work(); }", {"-shared", "-fPIC", "-o", "late.so"});
  StartProgram(
      "a.c",
      R"(ZONE void Round(int n) { ((void (*)(void))dlsym(dlopen("./late.so", RTLD_NOW), "Late"))(); })");
  StartRecorder({"--disable", "*"});
  EXPECT_THAT(Run(Ctl({"enable", "module:late.so"})).err, HasSubstr("loaded later"));
  DoRound();
  StopRecorder();
  EXPECT_EQ(Tree(), "Late");
}

TEST_P(Toggling, EveryZoneIsBalancedWhileThreadsRecurse) {
  StartProgram("a.c", R"(
    volatile int stop, laps = 2;
    pthread_t threads[8];
    ZONE void Odd(int depth);
    static void Inlined(int depth) { for (int i = 1; i < laps; ++i) { Odd(depth); Work(); } }
    ZONE void Even(int depth, ...) { if (depth) Inlined(depth - 1); else usleep(20); Work(); }
    ZONE void Odd(int depth) { Even(depth - 1); Work(); }
    HOOKLINE_NEVER void* Spin(void* unused) { while (!stop) Even(10); return 0; }
    HOOKLINE_NEVER void Round(int n) {
      stop = n == 2;
      for (int i = 0; i < 8; ++i) stop ? pthread_join(threads[i], 0) : pthread_create(&threads[i], 0, Spin, 0);
    })");
  StartRecorder({"--enable", "*"});
  DoRound();
  for (int i = 0; i < 60; ++i) {
    Check(Ctl({i % 2 == 0 ? "disable" : "enable", "Odd", "Even", "Inlined"}));
  }
  DoRound();
  StopRecorder();
  EXPECT_EQ(Query("SELECT count(*) > 1000, sum(unfinished), max(depth) FROM zone"), "1 0 15");
  EXPECT_EQ(Losses(), "");
}

// `ctl` takes milliseconds to start, so here the program writes to the enable table itself.
TEST_P(Toggling, EveryZoneIsBalancedWhenFlagsFlipEveryHundredMicroseconds) {
  Build("a.c", R"(
    extern volatile char __start_hookline_flags[], __stop_hookline_flags[];
    volatile int stop, laps = 2;
    ZONE void Odd(int depth);
    static void Inlined(int depth) { for (int i = 1; i < laps; ++i) { Odd(depth); Work(); } }
    ZONE void Even(int depth, ...) { if (depth) Inlined(depth - 1); else usleep(100); Work(); }
    ZONE void Odd(int depth) { Even(depth - 1); Work(); }
    HOOKLINE_NEVER void* Spin(void* unused) { while (!stop) Even(10); Even(10); return 0; }
    HOOKLINE_NEVER int main(void) {
      pthread_t threads[8];
      for (int i = 0; i < 8; ++i) pthread_create(&threads[i], 0, Spin, 0);
      for (int left = 1000; left >= 0; --left, usleep(100)) {
        for (volatile char* flag = __start_hookline_flags; flag != __stop_hookline_flags; ++flag) {
          *flag = !left || rand() % 2;
        }
      }
      stop = 1;
      for (int i = 0; i < 8; ++i) pthread_join(threads[i], 0);
    })");
  Record();
  // Each thread's last descent, with every flag on, shows that nothing was left open before it.
  EXPECT_EQ(Query("SELECT count(*), min(depth), max(depth) FROM "
                  "(SELECT max(id), depth FROM zone GROUP BY thread_id)"),
            "8 15 15");
  EXPECT_EQ(Query("SELECT sum(unfinished), max(depth) FROM zone"), "0 15");
  EXPECT_EQ(Losses(), "");
}

}  // namespace
}  // namespace hookline::testing
