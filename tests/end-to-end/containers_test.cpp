// Namespaces, and the limits that containers set. Each test changes only namespaces of its own.

#include <csignal>

#include "hookline/support/error.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

class Containers : public ProgramTest {
 protected:
  void SetUp() override {
    const Outcome trial = Run(Unshare({"-pfim", "--mount-proc", "true"}));
    if (trial.status != 0) GTEST_SKIP() << "the kernel refuses namespaces: " << trial.err;
  }

  static Words Unshare(const Words& arguments) { return Words{"unshare", "-Ur"} + arguments; }

  // Records in new mount and IPC namespaces, after a shell has run `setup` there.
  Outcome RecordAfter(const std::string& setup, const Words& arguments = {"--", "./app"}) {
    return Run(Unshare({"-im", "sh", "-ec", setup + R"(; exec "$@")", "sh"}) +
               Hookline(Words{"record", "--enable", "*"} + arguments));
  }

  static constexpr std::string_view kCalls = R"(
    ZONE void Leaf(void) { Work(); }
    int main(void) { for (int i = 0; i < 200000; ++i) Leaf(); puts("ran"); })";
};
HOOKLINE_TEST_WITH_EACH_CLANG(Containers);

// The worker prints its ids as the outermost /proc has them, once the recorder has seen it.
constexpr std::string_view kNamedThread = R"(
  ZONE void* Worker(void* unused) {
    HOOKLINE_THREAD_NAME("worker");
    HOOKLINE_ENABLE("Worker");
    char link[64] = "";
    readlink("/proc/thread-self", link, sizeof link);
    printf("app %1$d app %1$d; app %1$d worker %2$s", atoi(link), strrchr(link, '/') + 1);
    return 0;
  }
  int main(void) { pthread_t thread; pthread_create(&thread, 0, Worker, 0); pthread_join(thread, 0); })";

constexpr const char* kIdentitiesSql =
    "SELECT p.name, pid, t.name, tid FROM thread t JOIN process p ON p.id = process_id "
    "ORDER BY t.id";

TEST_P(Containers, ThreadsInAPidNamespaceHaveTheRecordersNumbers) {
  Build("a.c", kNamedThread);
  const std::string identities = Record({}, Unshare({"-pf", "./app"}));
  EXPECT_EQ(Tree(), "main | Worker");
  EXPECT_EQ(Query(kIdentitiesSql), identities);

  Record({}, Unshare({"sh", "-c", "for i in 1 2; do unshare -pf --mount-proc ./app; done"}));
  EXPECT_EQ(Tree(), "main | Worker | main | Worker");
  EXPECT_EQ(Query("SELECT count(DISTINCT tid), min(tid) > 2 FROM thread"), "4 1");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Containers, ARecorderInAPidNamespaceIsNotMisledByTheOuterProc) {
  Build("a.c", kNamedThread);
  Check(Unshare({"-pf"}) + Hookline({"record", "--", "./app"}));
  EXPECT_EQ(Tree(), "main | Worker");
  EXPECT_EQ(Query(kIdentitiesSql), "app 2 app 2; app 2 worker 3");
}

TEST_P(Containers, ADurationEndsDescendantsThatTheOuterProcNumbersOtherwise) {
  Build("a.c", R"(int main(void) { sleep(20); puts("survived"); })");
  // The shell is the namespace's first process, and `cat` keeps it until every writer has gone.
  EXPECT_EQ(Check(Unshare({"-pf", "sh", "-c", R"("$@" | cat)", "sh"}) +
                  Hookline({"record", "--duration", "1s", "--", "sh", "-c",
                            "(./app &); (sleep 20; echo plain) & wait"})),
            "");
  EXPECT_EQ(Tree(), "main!");
}

// Both lobbies are the first segment of their namespace, so they have the same id.
TEST_P(Containers, ADurationSparesTheProgramOfARecorderInAnotherIpcNamespace) {
  Build("a.c", R"(int main(void) { puts("up"); fflush(stdout); getchar(); puts("survived"); })");
  Child timed(Unshare({"-i"}) + Hookline({"record", "--duration", "2s", "--", "./app"}),
              dir_.path());
  timed.AwaitOutput("up");
  Child other(Unshare({"-i"}) + Hookline({"record", "-o", "other.hlt", "--", "./app"}),
              dir_.path());
  const Outcome outcome = timed.WaitWithInputOpen();
  EXPECT_EQ(outcome.out, "up\n");
  EXPECT_EQ(Losses(), "");
  EXPECT_EQ(other.Wait().out, "up\nsurvived\n");
}

TEST_P(Containers, ATinyDevShmDoesNotMatterAndATinyDiskGetsAMessage) {
  Build("a.c", kCalls);
  const std::string setup = "mount -t tmpfs -o size=4k tiny /dev/shm; echo > /dev/shm/filler";
  EXPECT_EQ(RecordAfter(setup).status, 0);
  EXPECT_EQ(Calls(), "Leaf 200000; main 1");

  const Outcome full = RecordAfter(setup, {"-o", "/dev/shm/run.hlt", "--", "./app"});
  EXPECT_EQ(full.status, 2);
  EXPECT_EQ(full.out, "ran\n");
  EXPECT_THAT(full.err, HasSubstr("No space left on device"));
}

// A recording takes a segment for the lobby, then two for each process.
TEST_P(Containers, ExhaustedSystemVLimitsAreNamedAndHarmNothing) {
  const auto limit = [](int segments) {
    return fmt::format("echo {} > /proc/sys/kernel/shmmni", segments);
  };
  if (Run(Unshare({"-i", "sh", "-c", limit(1)})).status != 0) {
    GTEST_SKIP() << "the kernel keeps a namespace's limits from its owner";
  }
  Build("a.c", R"(
    ZONE void Leaf(void) { Work(); }
    int main(void) { if (!fork()) return Leaf(), 0; int status; wait(&status); Leaf(); printf("%d", status); })");
  for (int segments = 0; segments < 5; ++segments) {
    SCOPED_TRACE(segments);
    const Outcome outcome = RecordAfter(limit(segments));
    EXPECT_THAT(outcome.err, HasSubstr("System V shared memory (`ipcs -l` shows the limits)"));
    EXPECT_EQ(outcome.out, segments == 0 ? "" : "0");
    EXPECT_EQ(outcome.status, segments < 3 ? 2 : 0);
    if (segments < 3) continue;
    EXPECT_EQ(Tree(), "main(Leaf)");
    EXPECT_EQ(Losses(), "unfollowed");
  }
}

TEST_P(Containers, AProgramInAnotherIpcNamespaceIsNamed) {
  Build("a.c",
        R"(int main(int count, char** words) { Work(); if (count > 1) getchar(); puts("ran"); })");
  Child recorder(Words{"sh", "-c", R"("$@" 2>&1)", "sh"} +
                     Hookline({"record", "--", "sh", "-c", "./app; unshare -Uri ./app wait"}),
                 dir_.path());
  recorder.AwaitOutput("is not recorded: it is in another IPC namespace");
  EXPECT_EQ(recorder.Wait().status, 0);
  EXPECT_EQ(Tree(), "main");
  EXPECT_EQ(Losses(), "unfollowed");
}

TEST_P(Containers, AProgramThatLeavesTheIpcNamespaceStaysAndItsChildIsALoss) {
  Build("a.c", R"(
    #include <sched.h>
    ZONE void Leaf(void) { Work(); }
    int main(void) { unshare(CLONE_NEWIPC); if (!fork()) return Leaf(), 0; wait(0); Leaf(); })");
  EXPECT_THAT(Run(Hookline(Words{"record", "--"} + Unshare({"./app"}))).err,
              HasSubstr("cut off from the recorder's shared memory"));
  EXPECT_EQ(Tree(), "main(Leaf)");
  EXPECT_EQ(Losses(), "unfollowed");
}

// It cannot see the lobby, so when it first has to wait it takes the recorder for gone.
TEST_P(Containers, AProgramThatLeftTheIpcNamespaceIsRecordedAgainAfterAPause) {
  Build("a.c", R"(
    #include <sched.h>
    ZONE void Leaf(void) { Work(); }
    ZONE void After(void) { Work(); }
    HOOKLINE_NEVER int main(void) {
      unshare(CLONE_NEWIPC);
      puts("ready"), fflush(stdout), getchar();
      for (int i = 0; i < 2000000; ++i) Leaf();
      puts("full"), fflush(stdout), getchar();
      After();
    })");
  Child recorder(Hookline(Words{"record", "--enable", "*", "--"} + Unshare({"./app"})),
                 dir_.path());
  recorder.AwaitOutput("ready");
  kill(recorder.pid(), SIGSTOP);
  recorder.SendInput("\n");
  recorder.AwaitOutput("full");
  kill(recorder.pid(), SIGCONT);
  for (int round = 0; round < 2; ++round) Check(Hookline({"ctl", std::to_string(recorder.pid())}));
  EXPECT_EQ(recorder.Wait().status, 0);
  EXPECT_EQ(Calls("name = 'After'"), "After 1");
  EXPECT_THAT(Losses(), HasSubstr("paused"));
}

TEST_P(Containers, TheMonotonicClockServesWhereTheKernelDistrustsTheCounter) {
  Build("a.c", R"(
    ZONE void Sleep(void) { usleep(20000); }
    ZONE void Leaf(void) { Work(); }
    int main(void) { Sleep(); Leaf(); })");
  const Outcome outcome = RecordAfter(
      "echo hpet > source; "
      "mount --bind source /sys/devices/system/clocksource/clocksource0/current_clocksource");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Query("SELECT clock FROM capture"), "monotonic");
  EXPECT_EQ(Tree(), "main(Sleep Leaf)");
  EXPECT_EQ(Query("SELECT name FROM zone WHERE dur < iif(name = 'Leaf', 0, 2e7)"), "");
}

}  // namespace
}  // namespace hookline::testing
