// Random programs through the compiler, the recorder, the importer and a query.

#include <fmt/core.h>

#include <algorithm>

#include "program_test.h"
#include "random_program.h"
#include "rounds.h"

namespace hookline::testing {
namespace {

using RandomCalls = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(RandomCalls);

// The trees are too long to print whole.
std::string AroundFirstDifference(const std::string& text, const std::string& other) {
  const size_t at = std::ranges::mismatch(text, other).in1 - text.begin();
  return text.substr(at - std::min<size_t>(at, 100), 200);
}

TEST_P(RandomCalls, ADestructorDoesNotNestInAFunctionWithoutAThunkThatThrew) {
  Build("a.cpp", R"(
    ZONE void Clean() { Work(); }
    struct Guard { HOOKLINE_NEVER ~Guard() { Clean(); } };
    ZONE void Bare(int, ...) { throw 1; }
    ZONE void Tidy(int, ...) { Guard guard; Bare(0); }
    ZONE void Outer() { Guard guard; Tidy(0); }
    int main() { try { Outer(); } catch (int) {} })",
        {"-O0"});
  Record();
  EXPECT_EQ(Tree(), "main(Outer(Tidy(Bare Clean) Clean))");
}

TEST_P(RandomCalls, GiveExactlyTheZonesThatAModelPredicts) {
  for (int round = 0; round < Rounds(4); ++round) {
    const int seed = (1000 * GetParam()) + round;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const RandomProgram program(seed);
    Build("a.cpp", program.Source(), {fmt::format("-O{}", round % 4)});
    Record();
    const std::string recorded = Tree();
    const std::string predicted = program.PredictTree();
    EXPECT_EQ(AroundFirstDifference(recorded, predicted),
              AroundFirstDifference(predicted, recorded));
    EXPECT_EQ(Losses(), "");
  }
}

}  // namespace
}  // namespace hookline::testing
