// Very many threads and functions, and statistics that recursion or frames could count twice.

#include <sstream>

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

using Scale = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Scale);

// Shared memory is left out of the comparison: how much of its fixed pool is in use depends on
// load.
TEST_P(Scale, AHundredThousandShortThreadsStayApartInFlatMemory) {
  Build("a.c", R"(
    ZONE void* Short(void* unused) { Work(); return 0; }
    HOOKLINE_NEVER void PrintMemory(void) {
      char command[200];
      sprintf(command, "awk '/RssAnon/ {own += $2} /RssShmem/ {shared += $2} END {print own, shared}' "
                       "/proc/%d/status /proc/%d/status", getpid(), getppid());
      system(command);
    }
    HOOKLINE_NEVER int main(void) {
      for (int done = 0; done < 100000;) {
        pthread_t threads[20];
        for (int i = 0; i < 20; ++i) pthread_create(&threads[i], 0, Short, 0);
        for (int i = 0; i < 20; ++i, ++done) pthread_join(threads[i], 0);
        if (done == 20000 || done == 100000) PrintMemory();
      }
    })");
  int64_t early_kb = 0;
  int64_t late_kb = 0;
  int64_t shared_kb = 0;
  ASSERT_TRUE(std::istringstream(Record()) >> early_kb >> shared_kb >> late_kb >> shared_kb);
  EXPECT_LT(late_kb - early_kb, 4000);  // 50 bytes a thread.
  EXPECT_LT(shared_kb, 80000);
  EXPECT_EQ(Query("SELECT count(*), count(DISTINCT thread_id), max(depth), sum(unfinished) "
                  "FROM zone"),
            "100000 100000 0 0");
  EXPECT_EQ(Losses(), "");
}

// One object is compiled, and its copies get other names of the same length.
TEST_P(Scale, AHundredThousandFunctionsInOneProgram) {
  std::string source;
  std::string calls;
  for (int i = 0; i < 500; ++i) {
    source += fmt::format("ZONE static void Part000_{}(void) {{ Work(); }}\n", i);
    calls += fmt::format("Part000_{}();", i);
  }
  source += "HOOKLINE_NEVER __attribute__((constructor)) static void Run(void) {" + calls + "}";
  Build("part.c", source, {"-O0", "-c", "-o", "part.o"});
  std::string object = ReadWholeFile(dir_ / "part.o");
  std::vector<size_t> numbers;
  for (size_t at = 0; (at = object.find("Part000", at)) != std::string::npos;) {
    numbers.push_back(at += 4);
  }
  Words parts;
  for (int part = 0; part < 200; ++part) {
    for (const size_t at : numbers) object.replace(at, 3, fmt::format("{:03}", part));
    parts.push_back(dir_.Write(fmt::format("{}.o", part), object));
  }
  Build("a.c", "HOOKLINE_NEVER int main(void) {}", parts + Words{"-fuse-ld=lld"});
  Record();
  EXPECT_EQ(Query("SELECT count(DISTINCT name), min(calls), max(calls) FROM function_stats"),
            "100000 1 1");
  EXPECT_EQ(Query("SELECT count(*), (SELECT name FROM zone ORDER BY id DESC LIMIT 1) FROM zone"),
            "100000 Part199_499");
  EXPECT_THAT(Check(Hookline({"report", "run.hlt"})), HasSubstr("Part"));
  EXPECT_EQ(Losses(), "");
}

using Statistics = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Statistics);

TEST_P(Statistics, RecursionCountsItsTimeOnce) {
  Build("a.c", R"(
    ZONE int fib(int n) { int sum = n < 2 ? n : fib(n - 1) + fib(n - 2); Work(); return sum; }
    int main(void) { printf("%d", fib(25)); })");
  EXPECT_EQ(Record(), "75025");
  EXPECT_EQ(Calls(), "fib 242785; main 1");
  const std::string outermost = Query("SELECT dur FROM zone WHERE depth = 1");
  EXPECT_EQ(Query("SELECT total_dur, self_dur, max_dur FROM function_stats WHERE name = 'fib'"),
            fmt::format("{0} {0} {0}", outermost));
  EXPECT_EQ(Query("SELECT max(depth), max(zone.dur) <= capture.dur FROM zone, capture"), "25 1");
}

TEST_P(Statistics, AZoneThatSpansSixtyFramesCountsOnce) {
  Build("a.c", R"(
    ZONE void Present(void) { usleep(100); }
    ZONE void Load(void) { for (int i = 0; i <= 60; ++i) Present(); Work(); }
    HOOKLINE_NEVER int main(void) { Load(); })");
  Record({"--enable", "*", "--frame-between", "Present"});
  EXPECT_EQ(Calls(), "Load 1; Present 61");
  EXPECT_EQ(Query("SELECT count(*) FROM frame f, zone z WHERE z.name = 'Load' "
                  "AND f.ts >= z.ts AND f.ts + f.dur <= z.ts + z.dur"),
            "60");
  EXPECT_EQ(Query("SELECT total_dur FROM function_stats WHERE name = 'Load'"),
            Query("SELECT dur FROM zone WHERE name = 'Load'"));
}

}  // namespace
}  // namespace hookline::testing
