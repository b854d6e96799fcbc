#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "hookline/db/database.h"
#include "program_test.h"
#include "rounds.h"

namespace hookline::testing {

// A program whose three threads each make a sequence of calls that the test knows. They count their
// finished steps in a file, which says how far they got however the program ends.
class WorkloadTest : public ProgramTest {
 protected:
  static constexpr int kThreads = 3;

  void SetUp() override;

  // Records `./app PAUSE_US LAST_STEPS` to `trace`. The threads pause after every 50 steps until
  // standard input ends, and then take `LAST_STEPS` more at full speed.
  static Words RecordCommand(int pause_us, int last_steps, const std::string& trace = "run.hlt");
  // Enough to need more than the pool of pages.
  static constexpr int kManySteps = 120'000;

  // Of the last run. Each of these two resets the counts for the next.
  [[nodiscard]] std::vector<uint64_t> FinishedSteps() const;
  void ExpectRightOutput(const std::string& out) const;
  // Expects each thread's zones to be the start of its sequence. Returns their finished steps.
  static std::vector<uint64_t> ExpectKnownCalls(const db::Database& database);
  // For a trace that ends anywhere. Returns the number of its whole blocks.
  static size_t ExpectReadableToItsEnd(const std::string& trace);

  std::mt19937_64 random_{1};
};

}  // namespace hookline::testing

// The faults are the same whichever compiler built the program.
#define HOOKLINE_TEST_WITH_ONE_CLANG(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(Clang, Suite, ::testing::Values(std::min({HOOKLINE_CLANG_MAJORS})), \
                           ::testing::PrintToStringParamName())
