// Tools that stand between a build system and the compiler.

#include <fstream>

#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

class BuildTools : public ProgramTest {
 protected:
  void Need(const std::string& tool) {
    if (Run({"sh", "-c", "command -v " + tool}).status != 0) GTEST_SKIP() << "needs " << tool;
  }
};

class Ccache : public BuildTools {
 protected:
  // With a copy of Hookline, whose plugin a test may change.
  void SetUp() override {
    Need("ccache");
    const std::string build = HOOKLINE_BUILD_DIR;
    Check({"mkdir", "-p", "copy/bin", "copy/lib"});
    Check({"cp", build + "/bin/hookline", "copy/bin"});
    Check({"cp", "-r", build + "/include", "copy"});
    Check({"cp", "-r", build + "/lib/hookline", "copy/lib"});
    WriteSource("a.c", R"(
      __attribute__((noinline)) void First(void) { puts("1"); }
      __attribute__((noinline)) void Second(void) { puts("2"); }
      int main(void) { First(); Second(); })");
  }

  // The zones of the program, and whether its object came from the cache.
  std::string BuildWithFilter(std::string_view rules) {
    dir_.Write("rules", rules);
    const std::string flag(Trim(Check({"copy/bin/hookline", "flags", "--filter", "rules"})));
    const Words ccache = {"env", "-u", "CCACHE_DISABLE", "CCACHE_DIR=" + dir_ / "ccache", "ccache"};
    Check(ccache + Words{"--zero-stats"});
    const Outcome outcome = Run(ccache + Words{Compiler(), flag, "-O2", "-Werror", "-c", "a.c"});
    EXPECT_EQ(outcome.err, "");
    Check({Compiler(), flag, "a.o", "-o", "app"});
    Record();
    const bool hit =
        Check(ccache + Words{"--print-stats"}).find("_cache_hit\t1") != std::string::npos;
    return Tree() + (hit ? " cached" : " compiled");
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Ccache);

TEST_P(Ccache, ServesNoObjectFromAnotherFilterOrPlugin) {
  EXPECT_EQ(BuildWithFilter("exclude First"), "main(Second) compiled");
  EXPECT_EQ(BuildWithFilter("exclude Second"), "main(First) compiled");
  EXPECT_EQ(BuildWithFilter("exclude First"), "main(Second) cached");
  std::ofstream(dir_ / fmt::format("copy/lib/hookline/plugin-{}.so", GetParam()), std::ios::app)
      << "a later build";
  EXPECT_EQ(BuildWithFilter("exclude First"), "main(Second) compiled");
}

class Libtool : public BuildTools {
 protected:
  // The script links with the compiler that `configure` wrote into it.
  void SetUp() override {
    Need("libtool");
    Check({"sh", "-c", "sed 's/^CC=.*/CC=" + Compiler() + "/' $(command -v libtool) > libtool"});
  }

  void Do(const std::string& mode, const Words& arguments) {
    const Outcome outcome = Run(
        Words{"bash", "./libtool", "--quiet", "--tag=CC", "--mode=" + mode, Compiler(), Flag()} +
        arguments);
    EXPECT_EQ(outcome.err, "");
    EXPECT_EQ(outcome.status, 0);
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Libtool);

TEST_P(Libtool, BuildsAProgramWithSharedAndStaticLibraries) {
  WriteSource("lib.c", "ZONE void Library(void) { Work(); }");
  WriteSource("a.c", "void Library(void); int main(void) { Library(); }");
  for (const char* source : {"lib.c", "a.c"}) Do("compile", {"-O2", "-Werror", "-c", source});
  Do("link", {"lib.lo", "-o", "libpart.la", "-rpath", dir_ / "installed", "-no-undefined"});
  for (const auto& [options, modules] : {std::pair{Words{}, "2"}, {Words{"-static"}, "1"}}) {
    Do("link", Words{"a.lo", "libpart.la", "-o", "app"} + options);
    Record();
    EXPECT_EQ(Tree(), "main(Library)");
    EXPECT_EQ(Query("SELECT count(DISTINCT module) FROM function"), modules);
  }
}

}  // namespace
}  // namespace hookline::testing
