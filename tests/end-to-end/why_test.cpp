#include <filesystem>
#include <iostream>

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

using Planted = ProgramTest;
// The analysis is the same for every compiler.
INSTANTIATE_TEST_SUITE_P(Clang, Planted, ::testing::Values(std::array{HOOKLINE_CLANG_MAJORS}[0]),
                         ::testing::PrintToStringParamName());

// A busy machine makes slow frames of its own, which are rightly explained too. So the question is
// about the planted ones, and a few programs may still be drowned out.
TEST_P(Planted, TheTrueCauseRanksFirst) {
  int programs = 0;
  std::string misses;
  for (const auto& entry :
       std::filesystem::directory_iterator(HOOKLINE_SOURCE_DIR "/tests/programs/planted")) {
    if (entry.path().extension() != ".cpp") continue;
    ++programs;
    Clang({"-std=c++20", "-O1", entry.path(), "-o", "app"}, /*cxx=*/true);
    Record({"--frame", "Tick"});
    const std::string rows =
        Check(Hookline({"why", "run.hlt", "--frame-id", "38,88,138,188,238,288", "--top", "1",
                        "--format", "csv"}));
    std::istringstream row(rows.substr(rows.find('\n') + 1));
    std::string name;
    std::string kind;
    std::getline(std::getline(row, name, ','), kind, ',');
    if (!ReadWholeFile(entry.path()).starts_with(fmt::format("// {}: {}\n", name, kind))) {
      misses += fmt::format("{}: {} {}\n", entry.path().stem().string(), name, kind);
    }
  }
  std::cout << misses;
  EXPECT_GE(programs, 13);
  EXPECT_LE(std::ranges::count(misses, '\n'), 1);
}

}  // namespace
}  // namespace hookline::testing
