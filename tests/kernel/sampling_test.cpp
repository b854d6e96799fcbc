#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "kernel_test.h"

namespace hookline::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;

class Sampling : public KernelTest {
 protected:
  [[nodiscard]] std::string Folded(const Words& options = {}) const {
    return Check(Hookline(Words{"export", "run.hlt", "--to", "folded", "-o", "-"} + options));
  }

  // The trace is readable while it grows.
  void AwaitSamples(const std::string& condition) const {
    const std::string sql = "SELECT count(*) >= 30 AS done FROM sample WHERE " + condition;
    for (int i = 0; i < 200; ++i, std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
      if (Run(Hookline({"query", "run.hlt", sql, "--format", "csv"})).out.find("\n1") !=
          std::string::npos)
        return;
    }
    FAIL() << "no samples came";
  }
};
HOOKLINE_TEST_WITH_ONE_CLANG(Sampling);

TEST_P(Sampling, APlainProgramHasStacksLinesAndInstructions) {
  BuildOutside(/*with_hooks=*/false);
  // The library's names and lines are then only in a file beside it.
  Check({"sh", "-c",
         "objcopy --only-keep-debug libcrunch.so crunch.debug && strip libcrunch.so && "
         "objcopy --add-gnu-debuglink=crunch.debug libcrunch.so"});
  const Outcome outcome = Run(Recorder({"--counter", "Minor-Faults"}, {"./app", "library"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("ran no instrumented code"), HasSubstr("samples; wrote")));
  Check({"rm", "app", "libcrunch.so", "crunch.debug"});

  EXPECT_THAT(Folded(), ContainsRegex("(^|\n)_start;[^\n]*main;Tick;Update;Crunch;Mix [0-9]+\n"));
  EXPECT_THAT(Check(Hookline({"report", "run.hlt", "--top", "1"})),
              ContainsRegex("by samples.*Mix\n$"));
  const int line = LineOf("outside_library.c", "// The inner loop.");
  EXPECT_THAT(Profile({"--by", "lines", "--samples", "cpu", "--top", "1"}),
              ContainsRegex(fmt::format(",Mix,.*outside_library.c,{}\n$", line)));
  EXPECT_THAT(Check(Hookline({"profile", "run.hlt", "--by", "source", "--function", "Update"})),
              HasSubstr("Crunch(kSpikeUs);  // The hot loop."));
  EXPECT_THAT(Profile({"--by", "disassembly", "--function", "Crunch"}),
              ContainsRegex(fmt::format("\n[1-9][0-9.]*,[^\n]*outside_library.c,{}\n", line)));
  EXPECT_THAT(Profile({"--by", "bottom-up", "--function", "Mix"}),
              ContainsRegex(",0,Mix\n.*,1,Crunch\n"));
  EXPECT_THAT(Profile({"--samples", "minor-faults"}), HasSubstr("self_count"));

  // The thread that only waited has all its time, at the line where it did.
  EXPECT_THAT(Folded({"--samples", "wall", "--thread", "saver"}), HasSubstr("sem_wait"));
  EXPECT_EQ(Query(R"(
    SELECT (SELECT sum(dur) FROM sample WHERE thread_id = id AND event = 'blocked') > 0.9 *
           (SELECT sum(dur) FROM thread_state WHERE thread_id = id AND state = 'S') AS is_whole
    FROM thread WHERE name = 'saver')"),
            "1");
  EXPECT_THAT(Run(Hookline({"hot", "run.hlt", "--pid", std::to_string(getpid())})).err,
              HasSubstr("has no hooks"));
  EXPECT_THAT(Run(Hookline({"profile", "run.hlt", "--samples", "cycles"})).err,
              HasSubstr("no samples of 'cycles'; use cpu, wall, blocked"));
}

TEST_P(Sampling, StacksPassThroughSignalHandlersAndHooksAndHoldNoMemory) {
  Build("app.c", R"(
    #include <time.h>
    volatile int sink;
    ZONE __attribute__((noinline)) void Handler(int number) { for (clock_t end = clock() + 60000; clock() < end;) for (int i = 0; i < 50000; ++i) sink = i; }
    ZONE __attribute__((noinline)) int Deep(int levels) {
      volatile char secret[] = "swordfish-swordfish";
      if (levels == 0) raise(SIGUSR1); else Deep(levels - 1);
      return secret[3];
    }
    int main(void) { signal(SIGUSR1, Handler); Deep(2); Deep(5000); })");
  Check(Recorder({"--enable", "*"}, {"./app"}));
  const std::string stacks = Folded({"--samples", "cpu"});
  EXPECT_THAT(stacks,
              ContainsRegex("_start;[^\n]*main;Deep;Deep;Deep;[^\n]*raise;[^\n]*;Handler "));
  EXPECT_THAT(stacks, HasSubstr("(callers unknown);Deep;Deep;"));
  Check(Hookline({"import", "run.hlt"}));
  EXPECT_THAT(ReadWholeFile(dir_ / "run.db") + ReadWholeFile(dir_ / "run.hlt"),
              Not(HasSubstr("swordfish")));
}

TEST_P(Sampling, PausesAndLeadsToHooksInARunningProgram) {
  BuildOutside(/*with_hooks=*/true);
  Child program({"./app", "library", "1000000"}, dir_.path());
  const std::string pid = std::to_string(program.pid());
  while (Run(Hookline({"ctl", pid, "list"})).status != 0) std::this_thread::yield();
  Child recorder(Recorder({"--pid", pid, "--disable", "*"}, {}), dir_.path());
  AwaitSamples("event = 'user' AND (SELECT count(*) FROM instruction)");

  EXPECT_THAT(Check(Hookline({"hot", "run.hlt", "--pid", pid, "-o", "hot.toml"})),
              AllOf(HasSubstr("Tick\n"), HasSubstr("Update\n"), Not(HasSubstr("Crunch"))));
  EXPECT_THAT(Check(Hookline({"ctl", pid, "list", "Update"})), ContainsRegex("\non +Update"));
  Check(Hookline({"ctl", pid, "sampling", "off"}));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  Check(Hookline({"ctl", pid, "sampling", "on"}));
  AwaitSamples("ts > (SELECT max(ts + dur) FROM loss WHERE reason != 'cut')");
  kill(recorder.pid(), SIGINT);
  EXPECT_EQ(recorder.Wait().status, 0);

  EXPECT_EQ(Query(R"(
    SELECT reason, loss.dur > 1e8, (SELECT count(*) FROM sample WHERE event = 'user' AND
                                    ts BETWEEN loss.ts + 5e7 AND loss.ts + 1e8) AS n FROM loss)"),
            "kernel_paused 1 0");
  // One row for each thread, though the hooks and the kernel both tell of it.
  EXPECT_EQ(Query("SELECT name FROM thread ORDER BY name"), "app; saver");
  EXPECT_THAT(Folded({"--samples", "blocked"}), HasSubstr("sem_wait"));
  Check(Recorder({"--preset", "hot.toml"}, {"./app", "library", "10"}));
  EXPECT_EQ(Calls("name IN ('Tick', 'Update')"), "Tick 10; Update 1");
}

TEST_P(Sampling, AFlightRecorderKeepsTheRecentOnesWithTheirNames) {
  BuildOutside(/*with_hooks=*/true);
  Check(Recorder({"--frame", "Tick", "--keep-last", "10"}, {"./app", "library", "100"}));
  EXPECT_THAT(Folded({"--samples", "cpu"}), HasSubstr("Tick;Update;Crunch;Mix "));
  EXPECT_EQ(Query("SELECT count(*) FROM sample WHERE event = 'user' AND ts < "
                  "(SELECT min(ts) FROM frame) - 5e7"),
            "0");
  EXPECT_EQ(Query("SELECT total(running_dur + runnable_dur + blocked_dur != dur) FROM frame_state"),
            "0");
}

TEST_P(Sampling, BriefThreadsKeepTheirShareAndManyLeaveTheRecorderItsDescriptors) {
  Build("app.c", R"(
    ZONE void* Brief(void* unused) { for (volatile int i = 0; i < 20000; ++i) {} return 0; }
    void* Idle(void* unused) { pause(); return 0; }
    int main(int argc, char** argv) {
      pthread_t thread;
      for (int i = 0; i < 200; ++i) {
        pthread_create(&thread, 0, argc > 1 ? Idle : Brief, 0);
        if (argc == 1) pthread_join(thread, 0);
      }
      puts("ready"), fflush(stdout);
      while (argc > 1) Brief(0), usleep(1000);
    })");
  Check(Recorder({"--budget", "100%"}, {"./app"}));
  EXPECT_EQ(
      Query("SELECT (SELECT sum(dur) FROM sample WHERE thread_id > 1 AND event != 'page-faults') "
            ">= sum(dur) FROM thread_state WHERE thread_id > 1 AND state = 'Running'"),
      "1");

  const Child program({"./app", "idle"}, dir_.path());
  program.AwaitOutput("ready");
  const Outcome outcome =
      Run(Words{"prlimit", "--nofile=256"} +
          Recorder({"--pid", std::to_string(program.pid()), "--duration", "300ms"}, {}));
  EXPECT_THAT(outcome.err, HasSubstr("raise `ulimit -n`"));
  EXPECT_EQ(Query("SELECT count(*) > 0 FROM zone WHERE name = 'Brief'"), "1");
}

TEST_P(Sampling, TheBudgetPaysForSamples) {
  Build("app.c", R"(
    #include <time.h>
    int main(void) { while (clock() < CLOCKS_PER_SEC / 10) for (int i = 0; i < 9999; ++i) Work(); })");
  const std::string period = "SELECT max(dur) FROM sample WHERE event = 'user'";
  Check(Recorder({}, {"./app"}));
  EXPECT_EQ(Query(period), std::to_string(1'000'000'000 / 997));
  Check(Recorder({"--budget", "1.012%"}, {"./app"}));
  EXPECT_EQ(Query(period), std::to_string(1'000'000'000 / 203));
  Check(Recorder({"--budget", "1.012%", "--sample-rate", "2000"}, {"./app"}));
  EXPECT_EQ(Query(period), "500000");
}

TEST_P(Sampling, AThousandBusyThreadsLoseNoZone) {
  Build("app.c", R"(
    #include <pthread.h>
    ZONE void Step(void) { Work(); }
    void* Run(void* start) { pthread_barrier_wait(start); for (int i = 0; i < 6000; ++i) Step(); return 0; }
    int main(void) {
      pthread_t threads[1000];
      pthread_barrier_t start;
      pthread_barrier_init(&start, 0, 1000);
      for (int i = 0; i < 1000; ++i) pthread_create(&threads[i], 0, Run, &start);
      for (int i = 0; i < 1000; ++i) pthread_join(threads[i], 0);
    })");
  Check(Recorder({"--enable", "Step"}, {"./app"}));
  EXPECT_EQ(Calls(), "Step 6000000");
}

TEST_P(Sampling, BadOptionsAreNamed) {
  const auto error = [this](const Words& options) { return Run(Recorder(options, {"true"})).err; };
  EXPECT_THAT(error({"--sample-rate", "1000000"}), HasSubstr("from 1 to 10000"));
  EXPECT_THAT(error({"--counter", "misses"}), HasSubstr("use cycles, instructions"));
  EXPECT_THAT(error({"--scheduler", "maybe"}), HasSubstr("is on or off"));
  EXPECT_THAT(error({"--sample-rate", "200 Hz"}), HasSubstr("wrote run.hlt"));
}

}  // namespace
}  // namespace hookline::testing
