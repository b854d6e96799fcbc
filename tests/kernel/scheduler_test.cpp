#include <fmt/format.h>

#include "kernel_test.h"

namespace hookline::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Scheduler : public KernelTest {
 protected:
  void RecordFrames(const std::string& cause, const Words& before = {}) const {
    Check(before + Recorder({"--frame", "Tick"}, {"./app", cause}));
  }

  // A busy machine adds causes of its own, so the planted one need only be among the first.
  [[nodiscard]] std::string Why() const {
    return Check(Hookline({"why", "run.hlt", "--frame-id", "8,18,28,38,48", "--top", "2"}));
  }

  // Whether each thread's states follow each other without a hole, and no core is shared.
  void ExpectWholeStates() const {
    EXPECT_EQ(Losses(), "");
    EXPECT_EQ(Query(R"(
      SELECT count(*) > 10, total(ts != previous_end) FROM (
        SELECT ts, lag(ts + dur) OVER (PARTITION BY thread_id ORDER BY ts) AS previous_end
        FROM thread_state))"),
              "1 0");
    EXPECT_EQ(Query(R"(
      SELECT total(ts + 1e6 < previous_end) FROM (
        SELECT ts, lag(ts + dur) OVER (PARTITION BY cpu ORDER BY ts) AS previous_end
        FROM thread_state WHERE state = 'Running'))"),
              "0");
    EXPECT_EQ(Query("SELECT count(*), total(running_dur + runnable_dur + blocked_dur != dur) "
                    "FROM frame_state"),
              "50 0");
  }
};
HOOKLINE_TEST_WITH_ONE_CLANG(Scheduler);

TEST_P(Scheduler, WhyNamesWhatHooksCannotSee) {
  BuildOutside(/*with_hooks=*/true);
  RecordFrames("sleep");
  EXPECT_THAT(Why(), HasSubstr(fmt::format("sleeps in Update (outside.cpp:{})",
                                           LineOf("outside.cpp", "// The sleep."))));
  ExpectWholeStates();
  EXPECT_EQ(Query("SELECT count(*) FROM zone_state WHERE name = 'Update' AND blocked_dur > 19e6"),
            "5");
  EXPECT_EQ(Query("SELECT name FROM thread ORDER BY id"), "app; saver");
  EXPECT_THAT(Profile({"--by", "states", "--function", "Update"}),
              ContainsRegex("\n[0-9]+,[0-9]+,[0-9]+,(9[5-9]|[1-9][0-9]{2,3})[0-9]{6},0,Update"));
  EXPECT_THAT(Profile({"--by", "waits"}), ContainsRegex(",5,[0-9]+,blocked,sleep,app"));

  RecordFrames("read");
  EXPECT_THAT(Why(), ContainsRegex("blocked on read in .*Pass .*, until woken by server"));

  RecordFrames("mutex");
  EXPECT_THAT(Why(),
              ContainsRegex("waits for a mutex in Update .*, held by saver \\([0-9]+\\) in Save"));
  ExpectWholeStates();

  RecordFrames("faults");
  EXPECT_THAT(Why(), ContainsRegex("page faults in .*: 8,(1[6-9]|2[0-2])[0-9] a frame"));

  RecordFrames("library");
  EXPECT_THAT(Why(), HasSubstr("mostly in Crunch (libcrunch.so)"));
}

TEST_P(Scheduler, WhyNamesAnotherProgramThatTookTheCore) {
  // Real-time priorities put the rival above the program, and both above all else that runs here.
  if (Run({"chrt", "--fifo", "2", "true"}).status != 0) GTEST_SKIP() << "needs real-time priority";
  Build("app.c", R"(
    ZONE void Tick(int frame) {
      usleep(200);
      if (frame % 10 == 7 && write(1, "\n", 1) != 1) abort();
    }
    int main(void) {
      usleep(100000);
      for (int frame = 0; frame < 50; ++frame) Tick(frame);
    })");
  // The rival is no descendant of the program, and so no part of the capture.
  Check({"sh", "-c",
         fmt::format(R"(
    cp /bin/sh rival && there="taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') chrt --fifo"
    {} record --frame Tick -- $there 1 ./app | $there 2 ./rival -c '
      while read line; do i=0; while [ $i -lt 10000 ]; do i=$((i + 1)); done; done')",
                     Hookline({}).front())});
  EXPECT_THAT(Why(), ContainsRegex("could have run, but rival \\([0-9]+\\) had the core"));
  EXPECT_EQ(Query("SELECT name FROM process ORDER BY id"), "taskset; chrt; app");
}

TEST_P(Scheduler, IsRightInsideAPidNamespace) {
  BuildOutside(/*with_hooks=*/true);
  RecordFrames("mutex", {"unshare", "--pid", "--fork", "--mount-proc"});
  ExpectWholeStates();
  EXPECT_EQ(Query("SELECT name, tid < 10 FROM thread ORDER BY id"), "app 1; saver 1");
  EXPECT_THAT(Why(), ContainsRegex("held by saver \\([0-9]\\)"));

  // And from outside it, where the program's own numbers are not the recorder's.
  Check(Recorder({"--frame", "Tick"}, {"unshare", "--pid", "--fork", "./app", "mutex"}));
  ExpectWholeStates();
  EXPECT_EQ(Query("SELECT count(*) FROM thread WHERE name = 'saver'"), "1");
  EXPECT_THAT(Why(), HasSubstr(" in Save"));
}

TEST_P(Scheduler, WithoutPrivilegesItSaysWhatIsMissingAndKeepsTheRest) {
  if (std::stoi(ReadWholeFile("/proc/sys/kernel/perf_event_paranoid")) > 2) {
    GTEST_SKIP() << "here only root has perf events";
  }
  BuildOutside(/*with_hooks=*/true);
  std::filesystem::copy(Hookline({}).front(), dir_ / "hookline");
  const Outcome outcome = Run({"setpriv", "--reuid=65533", "--regid=65533", "--clear-groups",
                               "./hookline", "record", "--frame", "Tick", "--", "./app", "sleep"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no wake-ups"), HasSubstr("use sudo")));
  ExpectWholeStates();
  EXPECT_THAT(Why(), HasSubstr("sleeps in Update (outside.cpp:"));

  // The little memory that this user may lock is left to the program.
  const Outcome cramped =
      Run({"prlimit", "--memlock=65536", "setpriv", "--reuid=65533", "./hookline", "record",
           "--frame", "Tick", "--", "./app", "sleep", "10"});
  EXPECT_THAT(cramped.err, HasSubstr("raise `ulimit -l`"));
  EXPECT_EQ(Query("SELECT count(*), (SELECT count(*) FROM thread_state) FROM frame"), "10 0");
}

TEST_P(Scheduler, UnderSudoTheProgramAndTheTraceAreTheUsers) {
  Build("app.c", R"(
    ZONE void Leaf(void) { Work(); }
    int main(void) { Leaf(); printf("%d %d", getuid(), getgid()); })");
  const Words sudo = {"env", "SUDO_UID=65533", "SUDO_GID=65532"};
  EXPECT_EQ(Check(sudo + Recorder({}, {"./app"})), "65533 65532");
  EXPECT_EQ(Check({"stat", "-c", "%u %g", "run.hlt"}), "65533 65532\n");
  EXPECT_EQ(Calls("name = 'Leaf'"), "Leaf 1");
  EXPECT_EQ(Query("SELECT count(*) > 0 FROM thread_state"), "1");
  EXPECT_EQ(Check(sudo + Recorder({"--as-root"}, {"./app"})), "0 0");
}

TEST_P(Scheduler, RestsWhenThreadsDoNothingButSwitchAndCountsWhatItDrops) {
  Build("app.c", R"(
    #include <time.h>
    int there[2], back[2];
    ZONE void Volley(int out, int in) { char ball = 0; if (write(out, &ball, 1) + read(in, &ball, 1) < 2) _exit(0); }
    ZONE int main(int argc, char** argv) {
      if (pipe(there) + pipe(back) != 0) return 1;
      if (fork() == 0) for (close(there[1]);;) Volley(back[1], there[0]);
      if (argc > 1) kill(getppid(), SIGSTOP);
      for (int i = 0; i < 40000; ++i) Volley(there[1], back[0]);
      kill(getppid(), SIGCONT);
    })");
  Check(Recorder({"--budget", "0.5%", "--disable", "Volley"}, {"./app"}));
  EXPECT_THAT(Losses(), HasSubstr("kernel_paused"));
  EXPECT_THAT(Profile({"--by", "states", "--function", "main"}),
              ContainsRegex(",[1-9][0-9]{7,},main"));
  Check(Recorder({"--budget", "100%", "--disable", "*"}, {"./app", "stop"}));
  EXPECT_EQ(Query("SELECT sum(events) > 100, sum(dur) <= (SELECT dur FROM capture) FROM loss "
                  "WHERE reason = 'kernel_dropped'"),
            "1 1");
}

}  // namespace
}  // namespace hookline::testing
