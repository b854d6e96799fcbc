#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "hookline/testing/child.h"
#include "hookline/testing/scratch_dir.h"

namespace hookline::testing {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

// For compilers that are not given the flag.
inline constexpr const char* kIncludeOption = "-I" HOOKLINE_BUILD_DIR "/include/hookline";

Words operator+(Words first, const Words& second);

// Compiles real programs with the flag, records them and queries the result, all in a scratch
// folder and through the `hookline` executable. The parameter is the Clang major.
//
// Sources start with the usual headers, and with `ZONE`, which marks a function as always guarded,
// and `Work()`, which is an effect that the optimiser must keep.
class ProgramTest : public ::testing::TestWithParam<int> {
 protected:
  ProgramTest();

  // `name`'s ending gives the language. The program is `./app` unless `options` has `-o`.
  void Build(const std::string& name, std::string_view source, const Words& options = {});
  // With the flag.
  void Clang(const Words& arguments, bool cxx = false);
  [[nodiscard]] std::string Compiler(bool cxx = false) const;
  void WriteSource(const std::string& name, std::string_view source) const;
  std::string Flag();

  // Each expects success, and returns the program's output.
  std::string Check(const Words& command) const;
  std::string Record(const Words& options = {}, const Words& command = {"./app"}) const;

  [[nodiscard]] Outcome Run(const Words& command) const;
  // `record` leaves the kernel out, which is quicker and lists no process that lacks hooks.
  [[nodiscard]] static Words Hookline(const Words& arguments);

  // Of run.hlt: cells joined by spaces, rows by "; ".
  [[nodiscard]] std::string Query(const std::string& sql) const;
  // Every zone in order, as `main(a b(c))`. A `!` follows an unfinished one; ` | ` parts threads.
  [[nodiscard]] std::string Tree() const;
  // `name count` by name.
  [[nodiscard]] std::string Calls(const std::string& condition = "1") const;
  // Other than stalls, which lose nothing and depend on the machine's load.
  [[nodiscard]] std::string Losses() const;

  ScratchDir dir_;
  Words flag_options_;
};

#define HOOKLINE_TEST_WITH_EACH_CLANG(Suite)                                       \
  INSTANTIATE_TEST_SUITE_P(Clang, Suite, ::testing::Values(HOOKLINE_CLANG_MAJORS), \
                           ::testing::PrintToStringParamName())

}  // namespace hookline::testing
