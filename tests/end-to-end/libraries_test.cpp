// Instrumented shared libraries, in instrumented and plain hosts.

#include "program_test.h"

namespace hookline::testing {
namespace {

class Libraries : public ProgramTest {
 protected:
  // With far more thread-local data than the loader keeps in reserve.
  void BuildLibrary(const std::string& name) {
    dir_.Write("only-run", "{ global: Run; local: *; };");
    Build(name + ".c",
          "__thread volatile char local[1 << 16];"
          "ZONE static void In_" +
              name +
              "(void) { local[9] = 1; }"
              "HOOKLINE_NEVER void Run(void) { In_" +
              name + "(); }",
          {"-shared", "-fPIC", "-Wl,-z,defs,--version-script=only-run", "-o", name + ".so"});
  }

  static constexpr std::string_view kHost = R"(
    int main(int count, char** paths) {
      for (int i = 1; i < count; ++i) {
        void* library = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
        void (*run)(void) = dlsym(library, "Run");
        printf("%p ", run);
        run();
        dlclose(library);
        if (dlopen(paths[i], RTLD_NOW | RTLD_NOLOAD)) return 1;
      }
    })";
};
HOOKLINE_TEST_WITH_EACH_CLANG(Libraries);

TEST_P(Libraries, LateModulesAreNamedAndSelected) {
  BuildLibrary("a");
  BuildLibrary("b");
  Build("host.c", kHost);
  const Words command = {"./app", "./a.so", "./b.so", "./a.so"};
  const std::string addresses = Record({}, command);
  const std::string first = addresses.substr(0, addresses.find(' ') + 1);
  EXPECT_EQ(addresses, first + first + first);
  EXPECT_EQ(Tree(), "main(In_a In_b In_a)");
  EXPECT_EQ(Calls(), "In_a 2; In_b 1; main 1");
  Record({"--enable", "module:b.so"}, command);
  EXPECT_EQ(Tree(), "In_b");
}

TEST_P(Libraries, APlainHostHasOneRuntimeThatOutlivesItsModules) {
  BuildLibrary("a");
  BuildLibrary("b");
  WriteSource("host.c", kHost);
  Check({"gcc", kIncludeOption, "host.c", "-o", "app"});
  Record({}, {"./app", "./a.so", "./b.so", "./a.so"});
  EXPECT_EQ(Tree(), "In_a In_b In_a");
  EXPECT_EQ(Query("SELECT count(*) FROM process"), "1");
}

TEST_P(Libraries, StockPythonLoadsOne) {
  BuildLibrary("a");
  Record({}, {"python3", "-c", "import ctypes; ctypes.CDLL('./a.so').Run()"});
  EXPECT_EQ(Tree(), "In_a");
}

TEST_P(Libraries, AnInterposedWrapperRunsOnce) {
  Build("lib.c", R"(ZONE void Greet(void) { printf("real "); })",
        {"-shared", "-fPIC", "-o", "lib.so"});
  Build("a.c", R"(
    ZONE void Greet(void) { printf("wrapper "); ((void (*)(void))dlsym(RTLD_NEXT, "Greet"))(); }
    int main(void) { Greet(); })",
        {"-Wl,--no-as-needed", "./lib.so"});
  EXPECT_EQ(Record(), "wrapper real ");
  EXPECT_EQ(Tree(), "main(Greet(Greet))");
}

TEST_P(Libraries, TheProgramMayReplaceWhatTheHooksCall) {
  Build("a.c", R"(
    #include <sys/syscall.h>
    ZONE int mtx_trylock(void* own_kind) { abort(); }
    ZONE int clock_gettime(clockid_t clock, struct timespec* now) { return syscall(SYS_clock_gettime, clock, now); }
    int main(void) { puts("ran"); })");
  EXPECT_EQ(Record({"--monotonic-clock"}), "ran\n");
  EXPECT_EQ(Tree(), "main");
}

TEST_P(Libraries, AnInstrumentedAllocatorIsSafe) {
  Build("a.c", R"(
    extern void* __libc_malloc(size_t);
    volatile int calls;
    ZONE void* malloc(size_t size) { ++calls; return __libc_malloc(size); }
    ZONE void* Thread(void* unused) { return strdup("text"); }
    int main(void) {
      int before = calls;
      pthread_t thread;
      pthread_create(&thread, 0, Thread, 0);
      pthread_join(thread, 0);
      for (int i = 0; i < 5000; ++i) fclose(fopen("/dev/null", "r"));
      char text[32];
      write(1, text, sprintf(text, "malloc %d", calls - before));
    })");
  const std::string counted_by_program = Record();
  EXPECT_EQ(Calls("name = 'malloc'"), counted_by_program);
  EXPECT_THAT(Tree(), ::testing::EndsWith("| Thread(malloc)"));
}

}  // namespace
}  // namespace hookline::testing
