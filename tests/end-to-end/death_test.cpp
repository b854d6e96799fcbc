// What is left when the program or the recorder dies or stops.

#include <csignal>

#include "program_test.h"

namespace hookline::testing {
namespace {

using Dying = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Dying);

TEST_P(Dying, EveryCallBeforeTheEndIsKept) {
  Build("a.c", R"(
    ZONE void Call(void) { Work(); }
    HOOKLINE_NEVER void Overflow(volatile char* up) { volatile char here[512]; Overflow(here); *up = 0; }
    ZONE void Die(char how) {
      if (how == 'e') _exit(3);
      if (how == 'a') abort();
      if (how == 'o') Overflow(&how);
      raise(SIGKILL);
    }
    int main(int count, char** words) { for (int i = 0; i < 10; ++i) Call(); Die(*words[1]); })");
  for (const auto& [how, status] : {std::pair{"exit", 3},
                                    {"abort", 128 + SIGABRT},
                                    {"overflow", 128 + SIGSEGV},
                                    {"kill", 128 + SIGKILL}}) {
    EXPECT_EQ(Run(Hookline({"record", "--", "./app", how})).status, status);
    EXPECT_EQ(Tree(), "main!(Call Call Call Call Call Call Call Call Call Call Die!)");
    EXPECT_EQ(Losses(), "");
  }
}

// Each line of input starts three million calls, several times what the buffers hold.
constexpr std::string_view kBursts = R"(
  ZONE void Leaf(void) { Work(); }
  ZONE void Burst(void) { for (int i = 0; i < 3000000; ++i) Leaf(); }
  int main(void) {
    for (int done = 0; printf("ready %d\n", done), fflush(stdout), getchar() != EOF; ++done) Burst();
  })";

TEST_P(Dying, ControlCLeavesAWholeTrace) {
  Build("a.c", kBursts);
  for (const bool whole_group : {true, false}) {
    Child recorder(Hookline({"record", "--enable", "*", "--", "./app"}), dir_.path());
    recorder.SendInput("\n");
    recorder.AwaitOutput("ready 1");
    kill(whole_group ? -recorder.pid() : recorder.pid(), SIGINT);
    EXPECT_EQ(recorder.WaitWithInputOpen().status, 128 + SIGINT);
    EXPECT_EQ(Calls(), "Burst 1; Leaf 3000000; main 1");
    EXPECT_EQ(Losses(), "");
  }
}

TEST_P(Dying, HooksGoOffWhileTheRecorderIsStoppedAndTheGapIsALoss) {
  Build("a.c", kBursts);
  Child recorder(Hookline({"record", "--enable", "Leaf", "--", "./app"}), dir_.path());
  recorder.AwaitOutput("ready 0");
  kill(recorder.pid(), SIGSTOP);
  recorder.SendInput("\n");
  recorder.AwaitOutput("ready 1");
  kill(recorder.pid(), SIGCONT);
  for (int round = 0; round < 2; ++round) Check(Hookline({"ctl", std::to_string(recorder.pid())}));
  recorder.SendInput("\n");
  const Outcome outcome = recorder.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("lost"));
  EXPECT_EQ(Query("SELECT reason, events < 10 FROM loss WHERE reason != 'stall' ORDER BY 1"),
            "dropped 1; paused");
  EXPECT_EQ(
      Query("SELECT count(*) FROM zone WHERE ts > (SELECT ts FROM loss WHERE reason = 'paused')"),
      "3000000");
}

TEST_P(Dying, ForksDoNotEachWaitForAStoppedRecorder) {
  Build("a.c", R"(
    int main(void) {
      puts("ready"), fflush(stdout), getchar();
      for (int i = 0; i < 100; ++i) fork() ? (void)wait(0) : _exit(0);
      puts("forked");
    })");
  Child recorder(Hookline({"record", "--", "./app"}), dir_.path());
  recorder.AwaitOutput("ready");
  kill(recorder.pid(), SIGSTOP);
  recorder.SendInput("\n");
  recorder.AwaitOutput("forked");
  kill(recorder.pid(), SIGCONT);
  recorder.Wait();
  EXPECT_EQ(Losses(), "paused");
}

TEST_P(Dying, TheProgramOutlivesAKilledRecorder) {
  Build("a.c", kBursts);
  Child recorder(Hookline({"record", "--enable", "*", "--", "./app"}), dir_.path());
  recorder.AwaitOutput("ready 0");
  kill(recorder.pid(), SIGKILL);
  recorder.SendInput("\n\n");
  recorder.AwaitOutput("ready 2");
}

TEST_P(Dying, AFullDiskStopsTheRecordingAndNotTheProgram) {
  Build("a.c", kBursts);
  Child recorder(Hookline({"record", "-o", "/dev/full", "--", "./app"}), dir_.path());
  recorder.SendInput("\n");
  const Outcome outcome = recorder.Wait();
  EXPECT_EQ(outcome.out, "ready 0\nready 1\n");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("No space left on device"));
}

}  // namespace
}  // namespace hookline::testing
