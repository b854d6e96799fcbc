// Children that are hard to follow. Each is in the trace, or leaves a loss row and a message.

#include "hookline/support/error.h"
#include "live_test.h"

namespace hookline::testing {
namespace {

class Children : public LiveTest {
 protected:
  // `main` calls `Child` if it has an argument, and otherwise runs `body` between two `Parent`s.
  void BuildFamily(std::string_view body) {
    Build("a.c", fmt::format(R"(
      #include <sched.h>
      #include <spawn.h>
      #include <sys/resource.h>
      #include <sys/syscall.h>
      char* again[] = {{"./app", "again", 0}};
      char* nothing[] = {{0}};
      ZONE void Parent(void) {{ Work(); }}
      ZONE void Child(void) {{ Work(); }}
      HOOKLINE_NEVER int main(int count, char** words) {{
        if (count > 1) return Child(), 0;
        Parent();
        {}
        Parent();
      }})",
                             body));
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Children);

TEST_P(Children, AClearedEnvironmentHidesNone) {
  BuildFamily(R"(
    if (!fork()) execve(*again, again, nothing);
    wait(0);
    posix_spawn(0, *again, 0, 0, again, nothing);
    wait(0);
    clearenv();
    system("./app again");)");
  Record({}, {"env", "-i", "./app"});
  EXPECT_EQ(Tree(), "Parent Parent | Child | Child | Child");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Children, ResetLimitsHideNone) {
  BuildFamily(R"(system("prlimit --locks=unlimited ./app again");)");
  Record();
  EXPECT_EQ(Tree(), "Parent Parent | Child");
  EXPECT_EQ(Losses(), "");
}

constexpr std::string_view kWaitsToBeFound = R"(
  extern volatile char __start_hookline_flags[], __stop_hookline_flags[];
  ZONE void Late(void) { Work(); }
  HOOKLINE_NEVER int main(void) {
    alarm(20);
    for (int on = 0; !on; usleep(1000)) {
      for (volatile char* flag = __start_hookline_flags; flag != __stop_hookline_flags; ++flag) on |= *flag;
    }
    Late();
  })";

TEST_P(Children, OneWithNoClueAtAllIsFoundLateAndSaysSo) {
  Build("a.c", kWaitsToBeFound);
  const Outcome outcome =
      Run(Hookline({"record", "--", "sh", "-c", "env -i prlimit --locks=unlimited ./app; true"}));
  EXPECT_THAT(outcome.err, HasSubstr("its start is missing"));
  EXPECT_EQ(Tree(), "Late");
  EXPECT_EQ(Losses(), "unfollowed");
}

TEST_P(Children, SoIsADaemonThatHasLostItsParentsToo) {
  Build("late.c", kWaitsToBeFound, {"-o", "late"});
  BuildFamily(R"(
    int ends[2];
    pipe(ends);
    if (!fork()) {
      setrlimit(RLIMIT_LOCKS, &(struct rlimit){1000, 1000});
      if (fork()) _exit(0);
      execle("./late", "late", NULL, nothing);
    }
    close(ends[1]);
    read(ends[0], ends, 1);)");
  EXPECT_THAT(Run(Hookline({"record", "--", "./app"})).err, HasSubstr("its start is missing"));
  EXPECT_EQ(Tree(), "Parent Parent | Late");
  EXPECT_EQ(Losses(), "unfollowed");
}

TEST_P(Children, ThoseOfAnAttachedProgramAreFollowedUntilTheRecorderLeaves) {
  Build("child.c", "int main(void) { Work(); puts(\"child\"); }", {"-o", "child"});
  StartProgram("a.c", R"(
    ZONE void Round(int number) {
      if (number == 3) execl("./child", "child", NULL);
      system("env -i ./child");
    })");
  const Words limits = {"cat", fmt::format("/proc/{}/limits", program_->pid())};
  const std::string own_limits = Check(limits);
  StartRecorder({"--enable", "*"});
  DoRound();
  StopRecorder();
  EXPECT_EQ(Tree(), "Round | main");
  EXPECT_EQ(Check(limits), own_limits);

  DoRound();
  StartRecorder({"--enable", "*"});
  program_->SendInput("\n");
  EXPECT_EQ(recorder_->Wait().status, 0);
  EXPECT_EQ(Tree(), "Round! | main");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Children, OneThatStartsAsTheCommandEndsIsAwaited) {
  BuildFamily(
      "if (!fork()) for (volatile int i = 0;; ++i) if (i == 1000000) execv(*again, again);");
  Record();
  EXPECT_EQ(Tree(), "Parent Parent | Child");
  Record({}, {"sh", "-c", "./app again &"});
  EXPECT_EQ(Tree(), "Child");
}

TEST_P(Children, APlainOneThatStaysIsNamedAndNotAwaited) {
  BuildFamily("");
  Child recorder(Hookline({"record", "--", "sh", "-c", "./app; exec 3<&0; cat <&3 &"}),
                 dir_.path());
  EXPECT_THAT(recorder.WaitWithInputOpen().err, HasSubstr("(cat) outlives the recording"));
  EXPECT_EQ(Tree(), "Parent Parent");
}

TEST_P(Children, OneMadeWithoutForkHandlersIsALossUntilItCallsExec) {
  for (const char* make : {"syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)", "_Fork()"}) {
    BuildFamily(fmt::format("if (!{}) Child(), execv(*again, again); wait(0);", make));
    EXPECT_THAT(Run(Hookline({"record", "--", "./app"})).err, HasSubstr("clone or _Fork"));
    EXPECT_EQ(Tree(), "Parent Parent | Child");
    EXPECT_EQ(Losses(), "unfollowed");
  }
}

TEST_P(Children, ALibraryLoadedByOneLendsItNoNames) {
  Build("lib.c", "ZONE void A(void) { Work(); } ZONE void B(void) { Work(); }",
        {"-shared", "-fPIC", "-o", "lib.so"});
  BuildFamily(R"(if (!_Fork()) dlopen("./lib.so", RTLD_NOW), Child(), _exit(0); wait(0);)");
  Record();
  EXPECT_EQ(Tree(), "Parent Parent");
  EXPECT_EQ(Losses(), "unfollowed");
}

TEST_P(Children, RootFollowsThemThroughChangesOfUser) {
  if (Run({"setpriv", "--reuid=65533", "true"}).status != 0) GTEST_SKIP() << "this needs root";
  BuildFamily(R"(
    if (!fork()) setuid(65532), execve(*again, again, nothing);
    wait(0);
    setuid(65533);
    for (int i = 0; i < 2; ++i) fork() ? (void)wait(0) : (Child(), _exit(0));)");
  Check({"chmod", "a+rx", ".", "app"});
  Record();
  EXPECT_EQ(Tree(), "Parent Parent | Child | Child | Child");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Children, ADurationEndsEveryDescendantAndNoStranger) {
  Build("a.c",
        R"(int main(void) { puts("up"); fflush(stdout); return sleep(60), puts("survived"); })");
  // `cat` ends only when the last process that can write to it has.
  Child recorder(Words{"sh", "-c", R"("$@" | cat)", "sh"} +
                     Hookline({"record", "--duration", "2s", "--", "sh", "-c",
                               "(setsid env -i ./app &); ./app; echo went on"}),
                 dir_.path());
  recorder.AwaitOutput("up\nup\n");
  Child stranger({"./app"}, dir_.path());
  EXPECT_EQ(recorder.Wait().out, "up\nup\n");
  EXPECT_EQ(Tree(), "main! | main!");
  kill(stranger.pid(), SIGKILL);
  EXPECT_EQ(stranger.Wait().status, 128 + SIGKILL);
}

// The second child stands for one that is born just before its parent gets the signal.
TEST_P(Children, ADurationEndsALateOrphanButNotAChildThatCleansUp) {
  Build("a.c", R"(
    int main(void) {
      sigset_t stop;
      sigemptyset(&stop), sigaddset(&stop, SIGTERM), sigprocmask(SIG_BLOCK, &stop, 0);
      sigwaitinfo(&stop, 0);
      sigprocmask(SIG_UNBLOCK, &stop, 0);
      if (!fork()) { for (volatile int i = 0; i < 5000000; ++i) {} return puts("cleaned"); }
      wait(0);
      if (!fork()) sleep(20), puts("survived");
    })");
  EXPECT_EQ(Check(Words{"sh", "-c", R"("$@" | cat)", "sh"} +
                  Hookline({"record", "--duration", "1s", "--", "./app"})),
            "cleaned\n");
}

}  // namespace
}  // namespace hookline::testing
