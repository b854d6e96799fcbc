// hookline.h by itself: no flag and no library, under GCC as well as Clang.

#include <filesystem>

#include "program_test.h"

namespace hookline::testing {
namespace {

// The parameter 0 stands for GCC.
class Api : public ProgramTest {
 protected:
  void BuildPlain(const std::string& name, std::string_view source, const Words& options = {}) {
    WriteSource(name, source);
    const bool cxx = name.ends_with(".cpp");
    const std::string gcc = cxx ? "g++" : "gcc";
    Check(Words{GetParam() == 0 ? gcc : Compiler(cxx), "-O2", "-Wall", "-Wextra", "-Wshadow",
                "-Wpedantic", "-Werror", kIncludeOption, name, "-o", "app"} +
          options);
  }
};
INSTANTIATE_TEST_SUITE_P(Clang, Api, ::testing::Values(0, HOOKLINE_CLANG_MAJORS),
                         ::testing::PrintToStringParamName());

constexpr std::string_view kZones = R"(
  void Other(int);
  inline void Shared(int n) { HOOKLINE_ZONE("100%_shared"); if (n == 2) throw n; }
  template <int N> struct Part { static void Run() { HOOKLINE_ZONE("part"); Shared(N); } };
)";

TEST_P(Api, ZonesNestAndCarryColourTextAndValue) {
  WriteSource("b.cpp", std::string(kZones) + "void Other(int n) { Shared(n); Part<1>::Run(); }");
  for (const Words& options :
       {Words{"-O0"}, Words{"-fPIC", "-ffunction-sections", "-Wl,--gc-sections"},
        GetParam() == 0 ? Words{"-flto=auto"} : Words{"-flto", "-fuse-ld=lld"}}) {
    BuildPlain("a.cpp", std::string(kZones) + R"(
      int main() {
        HOOKLINE_ZONE_COLOR("outer", 0xff8800);
        for (int i = 1; i <= 2; ++i) {
          HOOKLINE_ZONE("inner");
          try { Other(i); } catch (int) { Part<1>::Run(); }
          HOOKLINE_ZONE_VALUE(i * 1.5);
        }
        HOOKLINE_ZONE_TEXT("level-3");
      })",
               options + Words{"b.cpp"});
    Record();
    EXPECT_EQ(Tree(),
              "outer(inner(100%_shared part(100%_shared)) inner(100%_shared part(100%_shared)))");
    EXPECT_EQ(Query("SELECT zone_id, coalesce(text, value) FROM zone_note ORDER BY 1"),
              "1 level-3; 2 1.5; 6 3");
    EXPECT_EQ(Query("SELECT name, color, line FROM function WHERE color"), "outer 16746496 7");
  }
  Record({"--enable", "part"});
  EXPECT_EQ(Tree(), "part part");
}

constexpr std::string_view kEveryNote = R"(
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  volatile int started;
  void* Worker(void* request) {
    HOOKLINE_THREAD_NAME("worker");
    HOOKLINE_FLOW("job", 7);
    started = 1;
    HOOKLINE_MUTEX_LOCK("queue", &mutex);
    HOOKLINE_MUTEX_UNLOCK(&mutex);
    HOOKLINE_FREE("requests", request);
    HOOKLINE_SPAN_END("load", request);
    HOOKLINE_FRAME_END("request", 1);
    return 0;
  }
  int main(void) {
    static char request[64], text[3000];
    pthread_t worker;
    HOOKLINE_FRAME_BEGIN("request", 1);
    HOOKLINE_FRAME_BEGIN("request", 2);
    HOOKLINE_SPAN_BEGIN("load", request);
    HOOKLINE_SPAN_BEGIN("load", -1);
    HOOKLINE_ALLOC("requests", request, sizeof request);
    HOOKLINE_ALLOC("leaks", text, 5);
    HOOKLINE_FLOW("job", 7);
    HOOKLINE_MUTEX_LOCK("queue", &mutex);
    pthread_create(&worker, 0, Worker, request);
    while (!started) usleep(100);
    usleep(100000);
    HOOKLINE_MUTEX_UNLOCK(&mutex);
    pthread_join(worker, 0);
    HOOKLINE_FRAME_END("request", 2);
    for (int i = 0; i < 1000; ++i) {
      HOOKLINE_FRAME_MARK("tick");
      HOOKLINE_COUNTER("bodies", i - 0.5);
      memset(text, 'x', 3 * i);
      HOOKLINE_MESSAGE(text);
    }
    return 0;
  })";

TEST_P(Api, EachKindOfEventHasItsTable) {
  BuildPlain("a.c", kEveryNote, {"-std=c99"});
  Record({"--disable", "*"});
  EXPECT_EQ(Query("SELECT name FROM thread"), "app; worker");
  EXPECT_EQ(Query("SELECT name, count(*) FROM frame"), "tick 999");
  EXPECT_EQ(Query("SELECT key, end_thread_id, dur > 1e8 FROM marked_frame WHERE name = 'request'"),
            "1 2 1; 2 1 1");
  EXPECT_EQ(
      Query("SELECT key = -1, ifnull(end_thread_id, 0), ifnull(dur > 1e8, 0) FROM async_span"),
      "0 2 1; 1 0 0");
  EXPECT_EQ(Query("SELECT name, key, step, thread_id FROM flow"), "job 7 1 1; job 7 2 2");
  EXPECT_EQ(Query("SELECT count(*), min(value), max(value) FROM counter WHERE name = 'bodies'"),
            "1000 -0.5 998.5");
  EXPECT_EQ(Query("SELECT count(*), sum(length(text)), max(trim(text, 'x')) = '' FROM message"),
            "1000 1498500 1");
  EXPECT_EQ(Query("SELECT name, thread_id, ifnull(holder_thread_id, 0), iif(thread_id = 1, "
                  "hold_dur, wait_dur) > 5e7 FROM lock"),
            "queue 1 0 1; queue 2 1 1");
  EXPECT_EQ(Query("SELECT pool, size, ifnull(free_thread_id, 0) FROM allocation"),
            "requests 64 2; leaks 5 0");
  EXPECT_EQ(Losses(), "");
  Record({"--frame", "request"});
  EXPECT_EQ(Query("SELECT name, count(*) FROM frame"), "request 2");
}

TEST_P(Api, NothingIsLeftWhenCompiledOut) {
  BuildPlain("a.c", kEveryNote, {"-DHOOKLINE_OFF"});
  Check({"./app"});
  EXPECT_THAT(Check({"readelf", "-aW", "app"}), Not(HasSubstr("hookline")));
}

TEST_P(Api, TheProgramSwitchesFunctionsAndAsksForASnapshot) {
  BuildPlain("a.cpp", R"(
    #include <mutex>
    hookline::Lockable<std::mutex> mutex{"world"};
    void Step() { HOOKLINE_ZONE("step"); const std::lock_guard held(mutex); }
    int main() {
      Step();
      HOOKLINE_ENABLE("st*");
      Step();
      HOOKLINE_SNAPSHOT();
      Step();
      HOOKLINE_DISABLE("step");
      Step();
    })",
             {"-std=c++17"});
  Check({"./app"});
  Record({"--disable", "*", "--keep-last", "1min"});
  EXPECT_EQ(Tree(), "step step");
  EXPECT_EQ(Query("SELECT name, count(hold_dur) FROM lock"), "world 4");
  Check({"mv", "run-1.hlt", "run.hlt"});
  EXPECT_EQ(Tree(), "step");
}

TEST_P(Api, AFiberKeepsOneTrackAsItMovesBetweenThreads) {
  BuildPlain("a.c", R"(
    #include <ucontext.h>
    ucontext_t home, fibers[2];
    char stacks[2][1 << 16];
    void Body(int i) {
      HOOKLINE_ZONE("body");
      for (int lap = 0; lap < 2; ++lap) {
        HOOKLINE_ZONE("lap");
        HOOKLINE_FIBER_SWITCH(0, "");
        swapcontext(&fibers[i], &home);
      }
    }
    void* Resume(void* unused) {
      HOOKLINE_ZONE("resume");
      for (volatile int i = 0; i < 2; ++i) {
        HOOKLINE_FIBER_SWITCH(&fibers[i], i ? "second" : "first");
        swapcontext(&home, &fibers[i]);
        HOOKLINE_FIBER_SWITCH(0, "");
      }
      return unused;
    }
    int main(void) {
      pthread_t thread;
      for (volatile int i = 0; i < 2; ++i) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = 1 << 16};
        fibers[i].uc_link = &home;
        makecontext(&fibers[i], (void (*)(void))Body, 1, i);
      }
      Resume(0);
      pthread_create(&thread, 0, Resume, 0);
      pthread_join(thread, 0);
      Resume(0);
      HOOKLINE_FIBER_DONE(&fibers[0]);
    })",
             {"-Wno-cast-function-type"});
  Record();
  EXPECT_EQ(Query("SELECT t.name, is_fiber, group_concat(z.name || depth, '+'), sum(unfinished) "
                  "FROM zone z "
                  "JOIN thread t ON t.id = thread_id GROUP BY thread_id ORDER BY 1, 3"),
            "app 0 resume0 0; app 0 resume0+resume0 0; first 1 body0+lap1+lap1 0; second 1 "
            "body0+lap1+lap1 0");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Api, TheFlightRecorderFollowsTheMainFramesAcrossThreads) {
  BuildPlain("a.cpp", R"(
    #include <thread>
    struct Request { unsigned size : 3; } request;
    int main() {
      HOOKLINE_FRAME_END("request", 9);
      for (int i = 1; i <= 300; ++i) {
        if (i % 100 == 0) HOOKLINE_FRAME_MARK("level");
        HOOKLINE_FRAME_BEGIN("request", &request);
        HOOKLINE_COUNTER("size", request.size);
        std::thread([i] { usleep(i == 150 ? 400000 : 0); HOOKLINE_FRAME_END("request", &request); }).join();
        if (i == 150) usleep(50000);
      }
    })");
  Record({"--keep-last", "10", "--save-over", "300ms"});
  EXPECT_EQ(Query("SELECT name, count(*) FROM frame"), "request 10");
  Check({"mv", "run-1.hlt", "run.hlt"});
  EXPECT_EQ(Query("SELECT count(*) FROM frame WHERE dur > 3e8"), "1");
  BuildPlain("a.cpp",
             "struct { unsigned size : 3; } s; int main() { HOOKLINE_COUNTER(\"n\", s.size); "
             "return s.size; }",
             {"-DHOOKLINE_OFF"});
}

TEST_P(Api, AFibersKeyIsFreedInOrderOfTime) {
  BuildPlain("a.cpp", R"(
    #include <thread>
    int main() {
      { HOOKLINE_ZONE("first"); }
      for (int i = 0; i < 200; ++i) {
        std::thread([] { HOOKLINE_FIBER_SWITCH(1, "job"); { HOOKLINE_ZONE("run"); } HOOKLINE_FIBER_SWITCH(0, ""); }).join();
        HOOKLINE_FIBER_DONE(1);
      }
    })");
  Record();
  EXPECT_EQ(Query("SELECT count(DISTINCT thread_id) FROM zone WHERE name = 'run'"), "200");
}

using ApiWithTheFlag = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(ApiWithTheFlag);

constexpr std::string_view kMixed = R"(
  ZONE void Leaf(void) { Work(); }
  int main(void) { Leaf(); { HOOKLINE_ZONE("manual"); Leaf(); HOOKLINE_MESSAGE("hello"); } Leaf(); })";

TEST_P(ApiWithTheFlag, ManualAndAutomaticZonesNest) {
  Build("a.c", kMixed);
  Record();
  EXPECT_EQ(Tree(), "main(Leaf manual(Leaf) Leaf)");
}

TEST_P(ApiWithTheFlag, AlsoOnAarch64) {
  if (!std::filesystem::exists(HOOKLINE_BUILD_DIR "/lib/hookline/libhookline-aarch64.a"))
    GTEST_SKIP() << "this build has no AArch64 runtime";
  flag_options_ = {"--compiler", Compiler() + " --target=aarch64-linux-gnu"};
  Build("a.c", kMixed, {"--target=aarch64-linux-gnu"});
  Record({}, {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./app"});
  EXPECT_EQ(Tree(), "main(Leaf manual(Leaf) Leaf)");
  EXPECT_EQ(Query("SELECT text FROM message"), "hello");
}

}  // namespace
}  // namespace hookline::testing
