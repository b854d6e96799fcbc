#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "hookline/testing/child.h"
#include "hookline/testing/scratch_dir.h"

namespace hookline::testing {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

// Builds users' projects against a prefix that was installed and then moved.
class PackageTest : public ::testing::Test {
 protected:
  PackageTest() {
    Check({HOOKLINE_CMAKE, "--install", HOOKLINE_BUILD_DIR, "--prefix", dir_ / "installed"});
    std::filesystem::rename(dir_ / "installed", prefix_);
  }

  // `main` calls `sum`, which calls the tiny `square` three times.
  void WriteProject(std::string_view targets) const {
    dir_.Write("main.c", "int sum(int); int main(int n, char** v) { return sum(n + 2) != 5; }");
    dir_.Write("sum.c", R"(
        __attribute__((noinline)) int square(int x) { return x * x; }
        int sum(int n) { int s = 0; for (int i = 0; i < n; ++i) s += square(i); return s; })");
    dir_.Write("CMakeLists.txt", fmt::format(R"(
        cmake_minimum_required(VERSION 3.22)
        project(User C CXX)
        find_package(Hookline 0.1 REQUIRED)
        {})",
                                             targets));
  }

  [[nodiscard]] Outcome Configure(const std::string& compiler = "C_COMPILER=" HOOKLINE_CLANG,
                                  const std::string& source = ".") const {
    return Run({HOOKLINE_CMAKE, "-S", source, "-B", "out", "-DCMAKE_BUILD_TYPE=Release",
                "-DCMAKE_PREFIX_PATH=" + prefix_, "-DCMAKE_" + compiler});
  }

  static void ExpectSuccess(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  void Check(const Words& command) const { ExpectSuccess(Run(command)); }

  // Builds, records `command` and gives the call counts, by name.
  [[nodiscard]] std::string Calls(const Words& command = {"out/app"},
                                  const std::string& condition = "1") const {
    Check({HOOKLINE_CMAKE, "--build", "out"});
    Words record = {prefix_ + "/bin/hookline", "record", "-o", "run.hlt", "--enable", "*", "--"};
    record.insert(record.end(), command.begin(), command.end());
    Check(record);
    const Outcome rows = Run({prefix_ + "/bin/hookline", "query", "run.hlt", "--format", "csv",
                              fmt::format("SELECT name, calls FROM function_stats WHERE {} "
                                          "ORDER BY name",
                                          condition)});
    ExpectSuccess(rows);
    return rows.out.substr(rows.out.find('\n') + 1);
  }

  ScratchDir dir_;
  std::string prefix_ = dir_ / "moved prefix";

 private:
  [[nodiscard]] Outcome Run(Words command) const {
    command.insert(command.begin(), {"env", "XDG_CACHE_HOME=" + dir_ / "cache"});
    return RunCommand(command, dir_.path());
  }
};

TEST_F(PackageTest, BuildsTheExample) {
  ExpectSuccess(
      Configure("CXX_COMPILER=" HOOKLINE_CLANG "++", HOOKLINE_SOURCE_DIR "/examples/game"));
  EXPECT_EQ(Calls({"out/game", "20"}, "name IN ('tick', 'update', 'physics', 'render')"),
            "physics,20\nrender,20\ntick,20\nupdate,20\n");
}

TEST_F(PackageTest, TheRuntimeReachesWhoeverLinksALibrary) {
  for (const char* kind : {"STATIC", "OBJECT", "SHARED"}) {
    WriteProject(fmt::format(R"(
        add_library(inner {} sum.c)
        hookline_instrument(inner)
        add_library(outer STATIC main.c)
        target_link_libraries(outer PRIVATE inner)
        file(WRITE ${{CMAKE_BINARY_DIR}}/empty.c "")
        add_executable(app empty.c)
        target_link_libraries(app PRIVATE outer))",
                             kind));
    ExpectSuccess(Configure());
    EXPECT_EQ(Calls(), "sum,1\n") << kind;
  }
}

TEST_F(PackageTest, EachTargetHasItsOwnOptions) {
  WriteProject(R"(
      add_library(sum STATIC sum.c)
      hookline_instrument(sum ALL_FUNCTIONS)
      add_executable(app main.c)
      target_link_libraries(app PRIVATE sum)
      hookline_instrument(app FILTER rules))");
  dir_.Write("rules", "exclude sum\ninclude main\n");
  ExpectSuccess(Configure());
  EXPECT_EQ(Calls(), "main,1\nsquare,3\nsum,1\n");
}

TEST_F(PackageTest, ABuildFollowsTheFilterAndSurvivesAnEmptiedCache) {
  WriteProject("add_executable(app main.c sum.c)\nhookline_instrument(app FILTER rules)");
  dir_.Write("rules", "exclude *\ninclude sum\n");
  ExpectSuccess(Configure());
  EXPECT_EQ(Calls(), "sum,1\n");

  dir_.Write("rules", "exclude *\ninclude square\n");
  EXPECT_EQ(Calls(), "square,3\n");

  std::filesystem::remove_all(dir_ / "cache");
  std::filesystem::remove(dir_ / "out/app");
  EXPECT_EQ(Calls(), "square,3\n");
}

TEST_F(PackageTest, TheHeaderServesUninstrumentedCode) {
  WriteProject("add_library(plain plain.c)\ntarget_link_libraries(plain Hookline::header)");
  dir_.Write("plain.c", "#include <hookline.h>\n");
  ExpectSuccess(Configure("C_COMPILER=gcc"));
  Check({HOOKLINE_CMAKE, "--build", "out"});
}

TEST_F(PackageTest, AnotherCompilerIsAPlainConfigureError) {
  WriteProject("add_executable(app main.c sum.c)\nhookline_instrument(app)");
  const Outcome outcome = Configure("C_COMPILER=gcc");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Cannot instrument app with CMAKE_C_COMPILER"));
  EXPECT_THAT(outcome.err, HasSubstr("gcc is not Clang"));
}

TEST_F(PackageTest, AMisspeltOptionIsRefused) {
  WriteProject("add_executable(app main.c sum.c)\nhookline_instrument(app ALL_FUNCTION)");
  const Outcome outcome = Configure();
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Usage: hookline_instrument("));
}

}  // namespace
}  // namespace hookline::testing
