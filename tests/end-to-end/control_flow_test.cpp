// Ways to leave a function other than by returning.

#include "program_test.h"

namespace hookline::testing {
namespace {

using ControlFlow = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(ControlFlow);

TEST_P(ControlFlow, ZonesEndWhileAnExceptionUnwinds) {
  Build("a.cpp", R"(
    ZONE void Clean() { Work(); }
    struct Guard { HOOKLINE_NEVER ~Guard() { Clean(); } };
    ZONE void Throw() { throw 1; }
    ZONE void Middle() { Guard guard; Throw(); }
    ZONE void Rethrow() { try { Middle(); } catch (int) { Clean(); throw; } }
    ZONE void Off() { try { Rethrow(); } catch (int) { usleep(200000); } }
    int main() { Off(); Clean(); })");
  Record({"--enable", "*", "--disable", "Off"});
  EXPECT_EQ(Tree(), "main(Rethrow(Middle(Throw Clean) Clean) Clean)");
  EXPECT_EQ(Query("SELECT max(ts) - min(ts + dur) >= 2e8 FROM zone WHERE depth = 1"), "1");
}

TEST_P(ControlFlow, ExceptionsCrossCFunctions) {
  Build("c.c", R"(
    ZONE void Variadic(void (*call)(void), ...) { call(); Work(); }
    ZONE void Plain(void (*call)(void)) { Variadic(call, 1); Work(); })",
        {"-c", "-o", "c.o"});
  Build("a.cpp", R"(
    extern "C" void Plain(void (*)());
    extern "C" void Variadic(void (*)(), ...);
    ZONE void Throw() { throw 1; }
    ZONE void After() { Work(); }
    int main() {
      try { Plain(Throw); } catch (int) { After(); }
      try { Variadic(Throw); } catch (int) { After(); }
    })",
        {"c.o"});
  Record();
  EXPECT_EQ(Tree(), "main(Plain(Variadic(Throw)) After Variadic(Throw) After)");
}

TEST_P(ControlFlow, AnExceptionEndsAVariadicFunctionBeforeItsCallersCleanUp) {
  for (const char* level : {"-O0", "-O2"}) {
    SCOPED_TRACE(level);
    Build("c.c", "ZONE void InC(void (*call)(void), ...) { call(); Work(); }",
          {level, "-c", "-o", "c.o"});
    Build("a.cpp", R"(
      extern "C" void InC(void (*)(), ...);
      ZONE void Throw() { throw 1; }
      ZONE void Clean() { Work(); }
      char* volatile kept;  // The destructor's frame reaches below those that the exception left.
      struct Guard {
        HOOKLINE_NEVER __attribute__((noinline)) ~Guard() { char room[4096]; kept = room; Clean(); }
      };
      ZONE void Picky(void (*call)(), ...) { try { call(); } catch (float) {} Work(); }
      ZONE void Tidy(void (*variadic)(void (*)(), ...)) { Guard guard; variadic(Throw); }
      int main() {
        try { Tidy(InC); } catch (int) {}
        try { Tidy(Picky); } catch (int) {}
      })",
          {level, "c.o"});
    Record();
    EXPECT_EQ(Tree(), "main(Tidy(InC(Throw) Clean) Tidy(Picky(Throw) Clean))");
    EXPECT_EQ(Losses(), "");
  }
}

// `Twice` becomes a zone without a `catch`, and gains one where it is inlined.
TEST_P(ControlFlow, ACatchInsideAnInlinedZoneDoesNotEndIt) {
  Build("a.cpp", R"(
    volatile int rounds = 2;
    ZONE void Throw() { throw 1; }
    ZONE void After() { Work(); }
    HOOKLINE_NEVER static void Catch() noexcept { try { Throw(); } catch (...) {} }
    static void Rest() noexcept { Work(); }
    static void Twice(void (*call)() noexcept) { for (int i = 0; i < rounds; ++i) call(), After(); }
    int main() { Twice(Catch); Twice(Rest); })");
  Record();
  EXPECT_EQ(Tree(), "main(Twice(Throw After Throw After) Twice(After After))");
}

constexpr std::string_view kJumper = R"(
  jmp_buf target;
  ZONE void Dive(int depth) { if (depth == 1) longjmp(target, 1); Dive(depth - 1); Work(); }
  ZONE void After(void) { Work(); })";

TEST_P(ControlFlow, SkippedZonesEndAtTheJump) {
  Build("a.c", std::string(kJumper) + R"(
    int main(void) {
      for (volatile int i = 0; i < 1000; ++i) if (!setjmp(target)) Dive(5);
      usleep(200000);
      After();
    })");
  Record();
  EXPECT_EQ(Query("SELECT name, count(*), max(depth), sum(unfinished) FROM zone GROUP BY name"),
            "After 1 1 0; Dive 5000 5 0; main 1 0 0");
  EXPECT_EQ(Query("SELECT max(ts) - max(iif(name = 'Dive', ts + dur, 0)) >= 2e8 FROM zone"), "1");
  EXPECT_EQ(Losses(), "");
}

TEST_P(ControlFlow, DepthDoesNotCreepWhenPlainCodeCatchesTheJump) {
  Build("lib.c", kJumper, {"-shared", "-fPIC", "-o", "libjump.so"});
  dir_.Write("host.c", R"(
    #include <setjmp.h>
    extern jmp_buf target;
    void Dive(int);
    int main(void) { for (volatile int i = 0; i < 1000; ++i) if (!setjmp(target)) Dive(5); })");
  Check({Compiler(), "host.c", "./libjump.so", "-o", "app"});
  Record();
  EXPECT_EQ(Query("SELECT count(*), max(depth) FROM zone"), "5000 4");
}

TEST_P(ControlFlow, ATailCallNestsInItsCaller) {
  Build("a.c", R"(
    ZONE void Physics(void) { Work(); }
    ZONE void Render(void) { Work(); }
    ZONE void Log(int count, ...) { Work(); }
    ZONE void Draw(void) { Render(); Log(0); }
    ZONE void Update(void) { Physics(); Draw(); }
    int main(void) { Update(); Update(); })");
  Record();
  EXPECT_EQ(Tree(), "main(Update(Physics Draw(Render Log)) Update(Physics Draw(Render Log)))");
}

TEST_P(ControlFlow, EndlessTailCallsTakeNoStack) {
  for (const char* options : {"-DTAIL=", "-DTAIL=__attribute__((musttail))"}) {
    Build("lib.c", R"(
      long Ping(long steps, long (*next)());
      ZONE long Pong(long steps, long (*next)()) { Work(); TAIL return Ping(steps - 1, next); })",
          {options, "-shared", "-fPIC", "-o", "libpong.so"});
    Build("a.c", R"(
      long Pong(long steps, long (*next)());
      ZONE long Ping(long steps, long (*next)()) { if (!steps) return 7; TAIL return Pong(steps, next); }
      int main(void) { printf("%ld", Ping(5000000, 0)); })",
          {options, "./libpong.so"});
    EXPECT_EQ(Record({}, {"sh", "-c", "ulimit -s 128; ./app"}), "7");
    EXPECT_EQ(Calls(), "Ping 5000001; Pong 5000000; main 1");
    EXPECT_EQ(Query("SELECT max(depth), sum(unfinished) FROM zone"), "17 0");
  }
}

TEST_P(ControlFlow, TailCallsSurviveInFunctionsWithInlineHooks) {
  Build("a.c", R"(
    void* volatile caller;
    long Odd(long steps);
    ZONE long Even(long steps) { caller = __builtin_return_address(0); return steps ? Odd(steps - 1) : 7; }
    ZONE long Odd(long steps) { caller = __builtin_return_address(0); return steps ? Even(steps - 1) : 8; }
    int main(void) { printf("%ld", Even(1000000)); })");
  EXPECT_EQ(Record({}, {"sh", "-c", "ulimit -s 128; ./app"}), "7");
  EXPECT_EQ(Calls(), "Even 500001; Odd 500000; main 1");
}

TEST_P(ControlFlow, TailCallsSurviveInFunctionsThatWouldBeInlined) {
  Build("a.c", R"(
    long (*volatile next)(long);
    static long Step(long steps) { for (int i = 0; !next; ++i) Work(); return next(steps - 1); }
    long State(long steps) { return steps ? Step(steps) : 7; }
    int main(void) { next = State; printf("%ld", next(1000000)); })");
  EXPECT_EQ(Record({}, {"sh", "-c", "ulimit -s 128; ./app"}), "7");
  EXPECT_EQ(Calls(), "State 1000001; Step 1000000; main 1");
}

TEST_P(ControlFlow, AVariadicFunctionMayGrowItsStack) {
  Build("a.c", R"(
    char* volatile kept;
    ZONE void Leaf(void) { Work(); }
    ZONE void Grow(int bytes, ...) { kept = alloca(bytes); Leaf(); Work(); }
    ZONE void Deeper(void) { kept = alloca(4096); Leaf(); Work(); }
    int main(int count, char** words) { Grow(64 * count); Deeper(); })");
  Record({"--enable", "*", "--disable", "Deeper"});
  EXPECT_EQ(Tree(), "main(Grow(Leaf) Leaf)");
}

TEST_P(ControlFlow, SignalHandlersAreCountedExactly) {
  Build("a.c", R"(
    #include <sys/time.h>
    volatile long signals;
    ZONE void Count(void) { ++signals; }
    ZONE void Handler(int number) { Count(); Work(); }
    ZONE void Leaf(void) { Work(); }
    int main(void) {
      signal(SIGALRM, Handler);
      setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, 0);
      long leaves = 0;
      for (; signals < 1000; ++leaves) Leaf();
      signal(SIGALRM, SIG_IGN);
      printf("Count %ld; Handler %ld; Leaf %ld; main 1", signals, signals, leaves);
    })");
  const std::string counted_by_program = Record();
  EXPECT_EQ(Calls(), counted_by_program);
  EXPECT_EQ(Losses(), "");
}

TEST_P(ControlFlow, AHandlerOnAnotherStackNestsInWhatItInterrupted) {
  Build("a.c", R"(
    #include <sys/mman.h>
    ZONE void Handler(int number) { Work(); }
    ZONE void After(void) { Work(); }
    ZONE void Interrupted(void) { raise(SIGUSR1); After(); Work(); }
    ZONE void* Thread(void* above_my_stack) {
      sigaltstack(&(stack_t){.ss_sp = above_my_stack, .ss_size = 1 << 16}, 0);
      Interrupted();
      return 0;
    }
    int main(void) {
      sigaction(SIGUSR1, &(struct sigaction){.sa_handler = Handler, .sa_flags = SA_ONSTACK}, 0);
      pthread_t thread;
      pthread_create(&thread, 0, Thread, mmap(0, 1 << 16, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
      pthread_join(thread, 0);
    })");
  Record();
  EXPECT_EQ(Tree(), "main | Thread(Interrupted(Handler After))");
}

TEST_P(ControlFlow, UnannouncedFibersLeaveALossRow) {
  Build("a.c", R"(
    #include <ucontext.h>
    ucontext_t home, fiber;
    char stack[1 << 16];
    ZONE void Yield(void) { swapcontext(&fiber, &home); Work(); }
    ZONE void Resume(void) { swapcontext(&home, &fiber); Work(); }
    ZONE void Fiber(void) { Yield(); Yield(); Work(); }
    int main(void) {
      getcontext(&fiber);
      fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
      fiber.uc_link = &home;
      makecontext(&fiber, Fiber, 0);
      for (int i = 0; i < 3; ++i) Resume();
    })");
  Record();
  EXPECT_EQ(Calls(), "Fiber 1; Resume 3; Yield 2; main 1");
  EXPECT_THAT(Losses(), HasSubstr("stack"));
}

TEST_P(ControlFlow, UnannouncedFibersMayMoveBetweenThreads) {
  Build("a.c", R"(
    #include <ucontext.h>
    ucontext_t home, fibers[2];
    char stacks[2][1 << 16];
    ZONE void Yield(int i) { swapcontext(&fibers[i], &home); Work(); }
    ZONE void Fiber(int i) { Yield(i); Yield(i); Work(); }
    ZONE void* Resume(void* i) { swapcontext(&home, &fibers[(long)i]); Work(); return 0; }
    int main(void) {
      for (volatile long i = 0; i < 2; ++i) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = 1 << 16};
        fibers[i].uc_link = &home;
        makecontext(&fibers[i], (void (*)(void))Fiber, 1, i);
        Resume((void*)i);
      }
      pthread_t thread;
      pthread_create(&thread, 0, Resume, (void*)1);
      pthread_join(thread, 0);
      Resume((void*)0), Resume((void*)1), Resume((void*)0);
    })");
  Record();
  EXPECT_EQ(Calls(), "Fiber 2; Resume 6; Yield 4; main 1");
  EXPECT_EQ(Query("SELECT min(dur) >= 0, min(self_dur) >= 0, sum(unfinished) FROM zone"), "1 1 0");
  EXPECT_EQ(Losses(), "stack_switch");
}

TEST_P(ControlFlow, RecursionTenThousandDeep) {
  Build("a.c", R"(
    ZONE void Dive(int depth) { if (depth > 1) Dive(depth - 1); Work(); }
    int main(void) { for (int i = 0; i < 30; ++i) Dive(10000); })");
  Record();
  EXPECT_EQ(Query("SELECT count(*), max(depth), sum(unfinished) FROM zone"), "300001 10000 0");
}

}  // namespace
}  // namespace hookline::testing
