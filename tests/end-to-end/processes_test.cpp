#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

using Processes = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Processes);

TEST_P(Processes, EachChildHasItsOwnEvents) {
  Build("a.c", R"(
    #include <spawn.h>
    ZONE void Parent(void) { Work(); }
    ZONE void Forked(void) { Work(); }
    ZONE void Executed(void) { Work(); }
    int main(int count, char** words) {
      if (count > 1) return Executed(), 0;
      char* again[] = {words[0], "again", 0};
      Parent();
      if (!fork()) return Forked(), 0;
      wait(0);
      if (!vfork()) execv(again[0], again);
      wait(0);
      posix_spawn(0, again[0], 0, 0, again, environ);
      wait(0);
      Parent();
    })");
  Record();
  EXPECT_EQ(Tree(), "main(Parent Parent) | Forked | main(Executed) | main(Executed)");
  EXPECT_EQ(Query("SELECT count(DISTINCT pid) FROM process"), "4");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Processes, AChildOfVforkBorrowsItsParentsThreadUntilExec) {
  Build("a.c", R"(
    ZONE void Leaf(void) { Work(); }
    ZONE void Launch(void) { execl("./app", "app", "again", NULL); _exit(1); }
    int main(int count, char** words) { if (count == 1 && !vfork()) Launch(); wait(0); Leaf(); })");
  Record();
  EXPECT_EQ(Tree(), "main(Launch Leaf) | main(Leaf)");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Processes, ADaemonIsFollowedAndItsFilesAreItsOwn) {
  Build("a.c", R"(
    #include <fcntl.h>
    ZONE void Serve(int file) { for (int i = 0; i < 3; ++i) write(file, "x", 1); }
    int main(void) {
      if (fork() || fork()) _exit(0);
      for (int i = 0; i < 1024; ++i) close(i);
      usleep(50000);
      Serve(creat("log", 0600));
    })");
  Record({"--enable", "Serve"});
  EXPECT_EQ(Tree(), "Serve");
  EXPECT_EQ(Query("SELECT count(DISTINCT pid) FROM process"), "3");
  EXPECT_EQ(ReadWholeFile(dir_ / "log"), "xxx");
}

TEST_P(Processes, AChildMadeWithoutForkHandlersCannotDisturbItsParent) {
  Build("a.c", R"(
    #include <sys/syscall.h>
    ZONE void Leaf(void) { Work(); }
    int main(void) {
      int child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
      for (int i = 0; i < 100000; ++i) Leaf();
      if (child) wait(0);
    })");
  Record();
  EXPECT_EQ(Query("SELECT count(*) FROM zone WHERE thread_id = (SELECT min(id) FROM thread)"),
            "100001");
}

}  // namespace
}  // namespace hookline::testing
