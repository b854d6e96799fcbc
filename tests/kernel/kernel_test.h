#pragma once

#include <unistd.h>

#include <array>
#include <filesystem>

#include "hookline/support/file.h"
#include "program_test.h"

namespace hookline::testing {

// For tests of what the kernel reports, which need every privilege and skip without.
class KernelTest : public ProgramTest {
 protected:
  static constexpr const char* kPrograms = HOOKLINE_SOURCE_DIR "/tests/programs/";

  void SetUp() override {
    const std::string findings = Run(Hookline({"doctor"})).out;
    if (geteuid() != 0 || findings.find("followed in full") == std::string::npos) {
      GTEST_SKIP() << "needs root, perf events and BPF";
    }
    // So that a test may go on as nobody.
    std::filesystem::permissions(dir_.path(), std::filesystem::perms::all);
  }

  // tests/programs/outside.cpp as `./app`, with or without hooks.
  void BuildOutside(bool with_hooks) {
    Check({"gcc", "-O2", "-g", "-shared", "-fPIC", std::string(kPrograms) + "outside_library.c",
           "-o", "libcrunch.so"});
    const Words words = {"-std=c++20",
                         "-O1",
                         "-g",
                         std::string(kPrograms) + "outside.cpp",
                         "-L.",
                         "-lcrunch",
                         "-Wl,-rpath,$ORIGIN",
                         "-o",
                         "app"};
    with_hooks ? Clang(words, /*cxx=*/true)
               : void(Check(Words{"g++", kIncludeOption, "-DHOOKLINE_OFF"} + words));
  }

  // With the defaults, which the other tests switch off.
  [[nodiscard]] static Words Recorder(const Words& options, const Words& command) {
    return Words{HOOKLINE_BUILD_DIR "/bin/hookline", "record"} + options +
           (command.empty() ? Words() : Words{"--"} + command);
  }

  [[nodiscard]] std::string Profile(const Words& options) const {
    return Check(Hookline(Words{"profile", "run.hlt", "--format", "csv"} + options));
  }

  [[nodiscard]] static int LineOf(const std::string& file, std::string_view marker) {
    const std::string text = ReadWholeFile(kPrograms + file);
    return 1 + static_cast<int>(std::count(text.begin(), text.begin() + text.find(marker), '\n'));
  }
};

// What the kernel reports is the same for every compiler.
#define HOOKLINE_TEST_WITH_ONE_CLANG(Suite)                                                       \
  INSTANTIATE_TEST_SUITE_P(Clang, Suite, ::testing::Values(std::array{HOOKLINE_CLANG_MAJORS}[0]), \
                           ::testing::PrintToStringParamName())

}  // namespace hookline::testing
