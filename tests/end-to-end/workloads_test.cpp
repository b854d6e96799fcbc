// Lua and Box2D as Debian ships them, which `./dev test` fetches.

#include <filesystem>

#include "program_test.h"

namespace hookline::testing {
namespace {

namespace fs = std::filesystem;

class Workloads : public ProgramTest {
 protected:
  void SetUp() override {
    if (!fs::exists(sources_)) GTEST_SKIP() << "`./dev test` fetches " << sources_;
  }

  [[nodiscard]] Words SourcesIn(const std::string& folder, const std::string& ending) const {
    Words paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sources_ / folder)) {
      const fs::path& path = entry.path();
      if (path.extension() == ending && path.filename() != "luac.c") paths.push_back(path);
    }
    return paths;
  }

  fs::path sources_ = HOOKLINE_BUILD_DIR "/workloads";
  fs::path scripts_ = HOOKLINE_SOURCE_DIR "/bench/workloads";
};
HOOKLINE_TEST_WITH_EACH_CLANG(Workloads);

TEST_P(Workloads, Box2dGivesAFrameForEachStep) {
  // As one unit, which compiles several times sooner.
  std::string all;
  for (const std::string& path : SourcesIn("box2d/src", ".cpp"))
    all += "#include \"" + path + "\"\n";
  const Words build = {"-O2",
                       "-w",
                       "-I" + (sources_ / "box2d/include").string(),
                       "-I" + (sources_ / "box2d/src").string(),
                       scripts_ / "pyramid.cpp",
                       dir_.Write("box2d.cpp", all)};
  Check(Words{Compiler(true), "-o", "plain"} + build);
  Clang(Words{"-o", "app"} + build, /*cxx=*/true);
  EXPECT_EQ(Record({"--enable", "*", "--frame", "b2World::Step"}, {"./app", "200"}),
            Check({"./plain", "200"}));
  EXPECT_EQ(Query("SELECT count(*) FROM frame"), "200");
  EXPECT_EQ(Losses(), "");
  EXPECT_THAT(Check(Hookline({"report", "run.hlt"})), HasSubstr("b2World::Solve"));
}

// Counts through Clang's own hook, in the same run.
constexpr std::string_view kIndependentCounter = R"(
  #include <stdio.h>
  extern char __executable_start[];
  static long counts[1 << 20];
  void __cyg_profile_func_enter(char* function, void* caller) {
    size_t offset = function - __executable_start;
    if (offset < 1 << 20) ++counts[offset];
  }
  void __cyg_profile_func_exit(void* function, void* caller) {}
  __attribute__((destructor)) static void Save(void) {
    FILE* file = fopen("counts", "w");
    for (int i = 0; i < 1 << 20; ++i) if (counts[i]) fprintf(file, "%016x %ld\n", i, counts[i]);
    fclose(file);
  })";

class LuaCounts : public Workloads {
 protected:
  void ExpectAgreement(const Words& counting_options) {
    dir_.Write("counter.c", kIndependentCounter);
    Check({Compiler(), "-O2", "-c", "counter.c"});
    flag_options_ = {"--all-functions"};
    Clang(Words{"-O2", "-w", "-DLUA_USE_LINUX", "-o", "app", "counter.o", "-lm"} +
          counting_options + SourcesIn("lua/src", ".c"));

    for (const auto& [script, output] : {std::pair{"mixed.lua", ""}, {"errors.lua", "done\n"}}) {
      EXPECT_EQ(Record({}, {"./app", scripts_ / script}), output);
      const std::string values = Check(
          {"sh", "-c",
           R"sh(export LC_ALL=C; nm -n --defined-only app | join - counts | awk '{ printf ",(\047%s\047,%s)", $3, $4 }')sh"});
      EXPECT_EQ(Query("WITH counted(symbol, calls) AS (VALUES ('', 0)" + values + R"(),
          theirs AS (SELECT symbol, sum(calls) AS calls FROM counted GROUP BY 1),
          ours AS (SELECT symbol, sum(calls) AS calls FROM function_stats
                   JOIN function ON id = function_id GROUP BY 1 HAVING NOT max(partial))
          SELECT sum(ours.calls > 0) > 250, sum(ours.calls != ifnull(theirs.calls, 0))
          FROM ours LEFT JOIN theirs USING (symbol))"),
                "1 0");
      EXPECT_EQ(Losses(), "");
      EXPECT_EQ(Query("SELECT max(depth) < 100, sum(unfinished) FROM zone"), "1 0");
    }
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(LuaCounts);

TEST_P(LuaCounts, AgreeWithCallsInTheSource) { ExpectAgreement({"-finstrument-functions"}); }

TEST_P(LuaCounts, AgreeWithCallsInTheMachineCode) {
  ExpectAgreement({"-fno-inline", "-finstrument-functions-after-inlining"});
}

}  // namespace
}  // namespace hookline::testing
