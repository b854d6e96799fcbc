// Which functions become zones, and what is known about them.

#include "program_test.h"

namespace hookline::testing {
namespace {

using Selection = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Selection);

constexpr std::string_view kGame = R"(
  static float bodies[512];
  static volatile int count = 512;
  static float square(float x) { return x * x; }
  static void physics(void) { for (int i = 0; i < count; ++i) bodies[i] += square(i); }
  static void render(void) { for (int i = 0; i < count; ++i) if (bodies[i] < 0) putchar('#'); }
  static void update(void) { physics(); render(); }
  int tiny(int x) { Work(); return x + 1; }
  int (*volatile pointer)(int) = tiny;
  int main(void) { for (int i = 0; i < 600; ++i) update(); return pointer(-1); })";

TEST_P(Selection, StaticFunctionsCalledOnceStayZonesAtEveryLevel) {
  for (const Words& options :
       {Words{"-O0"}, Words{"-O1"}, Words{"-O2", "-g"}, Words{"-O3"}, Words{"-Os"},
        Words{"-flto=thin", "-fuse-ld=lld"}, Words{"-flto", "-fuse-ld=lld"}}) {
    SCOPED_TRACE(options.front());
    Build("game.c", kGame, options);
    Record({"--enable", "*", "--frame", "update"});
    EXPECT_EQ(Calls(), "main 1; physics 600; render 600; update 600");
    EXPECT_EQ(Query("SELECT count(*), (SELECT sum(partial) FROM function_stats) FROM frame"),
              "600 0");
  }
}

TEST_P(Selection, InlinedFunctionsAreZonesAtEveryCallSite) {
  Build("a.c", R"(
    jmp_buf target;
    volatile int count = 3;
    ZONE void Leaf(int jump) { if (jump) longjmp(target, 1); Work(); }
    static inline int Inner(int jump) { int i = 0; for (; i < count - 2; ++i) Leaf(jump); return i; }
    static int Outer(int jump) { int i = 0; for (; i < count - 1; ++i) Inner(jump); return i; }
    int main(void) {
      Outer(0);
      if (!setjmp(target)) Inner(1);
      Leaf(0);
    })");
  EXPECT_THAT(Check({"nm", "app"}), Not(::testing::AnyOf(HasSubstr("Inner"), HasSubstr("Outer"))));
  Record();
  EXPECT_EQ(Tree(), "main(Outer(Inner(Leaf) Inner(Leaf)) Inner(Leaf) Leaf)");
  EXPECT_EQ(Query("SELECT sum(partial) FROM function_stats"), "0");
  Record({"--enable", "Inner"});
  EXPECT_EQ(Tree(), "Inner Inner Inner");
}

TEST_P(Selection, MethodsOfTheUsersOwnClassesStayZones) {
  Build("a.cpp", R"(
    #include <algorithm>
    #include <string>
    #include <vector>
    namespace game { namespace {
    struct World {
      std::vector<int> cells{3, 1, 2};
      void Sort() { for (int& cell : cells) cell = rand(); }
      std::string Name() { return std::to_string(cells[0]) + std::to_string(cells[1]); }
      void Step() { Sort(); puts(Name().c_str()); }
    }; } }
    int main() { game::World world; world.Step(); })");
  Record({"--enable", "game::World::*"});
  EXPECT_EQ(Query("SELECT replace(name, '(anonymous namespace)', '?'), depth FROM zone"),
            "game::?::World::Step 0; game::?::World::Sort 1; game::?::World::Name 1");
}

TEST_P(Selection, DescriptorsNeedNeitherDebugInformationNorTheBinary) {
  Build("game.c", kGame, {"-s"});
  EXPECT_THAT(Check({"readelf", "-SW", "app"}), Not(HasSubstr(".debug")));
  Record();
  Check({"rm", "app"});
  EXPECT_EQ(Query("SELECT symbol, file, line, module FROM function WHERE name = 'render'"),
            "render " + dir_ / "game.c" + " 6 " + dir_ / "app");
}

TEST_P(Selection, AnOptionAddsSmallLeaves) {
  flag_options_ = {"--all-functions"};
  Build("game.c", kGame);
  Record();
  EXPECT_EQ(Calls(), "main 1; physics 600; render 600; tiny 1; update 600");
}

TEST_P(Selection, AFilterAndAttributesForceFunctionsInOrOut) {
  dir_.Write("rules",
             "\xef\xbb\xbf# Ours only\r\nExclude file:*.c\r\n\r\nauto 're:^(ph|ti)'\r\n"
             "include\tsquare  # hot\r\ninclude hidden");
  flag_options_ = {"--filter", "rules"};
  Build("game.c", std::string(kGame) + R"(
    HOOKLINE_NEVER __attribute__((constructor)) void hidden(void) { for (int i = 0; i < count; ++i) Work(); }
    HOOKLINE_ALWAYS __attribute__((destructor)) void shown(void) { Work(); })");
  Record();
  EXPECT_EQ(Calls(), "physics 600; shown 1; square 307200");
}

TEST_P(Selection, FunctionsThatOnlyBuildInlinedStillBuildAndAreZones) {
  Build("a.c", R"(
    volatile int count = 3;
    inline int Sum(void) { int sum = 0; for (int i = 0; i < count; ++i) sum += count; return sum; }
    static inline void Emit(int n) { for (int i = 0; i < count; ++i) __asm__ volatile("# %0" : : "i"(n)); }
    int main(void) { Emit(1); Emit(2); Emit(3); printf("%d", Sum() + Sum() + Sum()); })");
  EXPECT_EQ(Record(), "27");
  EXPECT_EQ(Calls("NOT partial"), "Emit 3; Sum 3; main 1");
}

TEST_P(Selection, AFlattenedCallerMakesAFunctionPartialUnlessItIsForced) {
  constexpr std::string_view kSource = R"(
    volatile int count = 3;
    static void Update(void) { for (int i = 0; i < count; ++i) Work(); }
    __attribute__((flatten, noinline)) void Flat(void) { Update(); }
    int main(void) { Flat(); Update(); })";
  Build("a.c", kSource);
  EXPECT_THAT(Run(Hookline({"record", "--enable", "Update", "--", "./app"})).err,
              HasSubstr("'Update' has copies whose calls leave no zone"));
  EXPECT_EQ(Calls("partial"), "Update 1");
  flag_options_ = {"--filter", dir_.Write("rules", "include Update")};
  Build("a.c", kSource);
  Record({"--enable", "Update"});
  EXPECT_EQ(Calls("NOT partial"), "Update 2");
}

TEST_P(Selection, AFunctionLinkedFromAPlainObjectIsPartial) {
  dir_.Write("step.h",
             "extern volatile int count; inline void Step() { for (int i = 0; i < count; ++i) "
             "count = count; }");
  dir_.Write("plain.cpp",
             "#include \"step.h\"\nvolatile int count; void (*volatile step)() = Step;");
  Check({Compiler(true), "-c", "plain.cpp"});
  WriteSource("many.cpp", "#include \"step.h\"\nvoid Many() { Step(); Step(); Step(); }");
  WriteSource("a.cpp", "#include \"step.h\"\nvoid Many(); int main() { Step(); Many(); }");
  Clang({"-O2", "plain.o", "a.cpp", "many.cpp", "-o", "app"}, /*cxx=*/true);
  Record();
  EXPECT_EQ(Calls("partial"), "Step 1");
}

TEST_P(Selection, AConversionOperatorHasItsName) {
  Build("a.cpp", R"(
    #include <string>
    struct Name { ZONE operator std::string() const { return "x"; } };
    int main() { puts(std::string(Name()).c_str()); })");
  Record({"--enable", "Name::operator std::*"});
  EXPECT_EQ(Query("SELECT count(*) FROM zone"), "1");
}

class InlinedInOneFile : public ProgramTest {
 protected:
  // `Step` is too slight to be kept, so `main` inlines it; the other file needs its address.
  void BuildBoth() {
    dir_.Write("step.h", "inline void Step() { getpid(); }");
    WriteSource("b.cpp", "#include \"step.h\"\nvoid (*volatile step)() = Step;");
    Build("a.cpp", R"(
      #include "step.h"
      extern void (*volatile step)();
      int main() { puts("started"); for (int i = 0; i < 10; ++i) Step(); step(); })",
          {"b.cpp"});
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(InlinedInOneFile);

TEST_P(InlinedInOneFile, IsPartial) {
  BuildBoth();
  Record();
  EXPECT_EQ(Query("SELECT name, calls, partial FROM function_stats ORDER BY name"),
            "Step 1 1; main 1 0");
}

TEST_P(InlinedInOneFile, IsRefusedAsTheFrameUntilTheNamedFixIsMade) {
  BuildBoth();
  const Outcome refused = Run(Hookline({"record", "--frame", "Step", "--", "./app"}));
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("`include Step`"));

  flag_options_ = {"--filter", dir_.Write("rules", "include Step")};
  BuildBoth();
  Record({"--frame", "Step"});
  EXPECT_EQ(Query("SELECT count(*) FROM frame"), "11");
}

}  // namespace
}  // namespace hookline::testing
