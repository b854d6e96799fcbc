// Lines and inlined functions from debug information of each form, in bounded memory.

#include "hookline/stacks/source_index.h"

#include <fmt/format.h>

#include <fstream>

#include "hookline/stacks/symbols.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

class DebugInformation : public ProgramTest {
 protected:
  // `./app`, of this many copies of one unit. Its function `Outer` starts with the inlined `Inner`.
  void Link(int units, int lines, const Words& options = {}) {
    std::string source =
        "static volatile int sink;\n"
        "static inline __attribute__((always_inline)) void Inner(void) { sink = 1; }\n"
        "__attribute__((used)) static void Outer(void) {\n"
        "  Inner();\n";
    for (int line = 0; line < lines; ++line) source += "  sink = 2;\n";
    std::ofstream(dir_.path() / "unit.c") << source << "}\n";
    std::ofstream(dir_.path() / "main.c") << "int main(void) {}\n";
    Check(Words{Compiler(), "-g", "-fomit-frame-pointer", "-c", "unit.c"} + options);
    Check(Words{Compiler(), "main.c", "-o", "app"} + Words(units, "unit.o"));
  }

  // How many of the copies of `Outer` have the right frames at their first instruction.
  int CountRight() {
    const stacks::CodeFile code(File::OpenForReading(dir_.path() / "app"), "app");
    stacks::SourceIndex index(code.file());
    failure_ = index.failure();
    int right = 0;
    for (const stacks::Symbol& symbol : stacks::ReadSymbols(code, std::nullopt)) {
      if (symbol.name != "Outer") continue;
      std::string text;
      for (const format::SourceFrame& frame : index.FramesAt(symbol.address)) {
        text += fmt::format("{} {}:{};", frame.name, frame.file.ends_with("unit.c"), frame.line);
      }
      right += text == "Outer true:4;Inner true:2;" ? 1 : 0;
    }
    return right;
  }

  static int64_t PeakResidentKb() {
    const std::string status = ReadWholeFile("/proc/self/status");
    return std::stoll(status.substr(status.find("VmHWM:") + 6));
  }

  std::string failure_;
};
INSTANTIATE_TEST_SUITE_P(Clang, DebugInformation,
                         ::testing::Values(std::array{HOOKLINE_CLANG_MAJORS}[0]),
                         ::testing::PrintToStringParamName());

TEST_P(DebugInformation, IsReadWholeSplitOrCompressed) {
  Link(1, 10, {"-gsplit-dwarf"});
  EXPECT_EQ(CountRight(), 1);
  for (const std::string way : {"none", "zlib", "zlib-gnu", "zstd"}) {
    Link(3, 2000);
    // Older binutils lack zstd.
    if (Run({"objcopy", "--compress-debug-sections=" + way, "app"}).status != 0 && way == "zstd")
      continue;
    EXPECT_EQ(CountRight(), 3) << way;
  }
}

TEST_P(DebugInformation, SplitPartsAreFoundBesideALargeProgram) {
  Link(1, 10, {"-gsplit-dwarf", "-fdebug-compilation-dir=."});
  std::filesystem::resize_file(dir_.path() / "app", 3 << 20);
  EXPECT_EQ(CountRight(), 1);
}

TEST_P(DebugInformation, WithNowhereToExpandItTheCauseIsNamed) {
  Link(3, 2000);
  Check({"objcopy", "--compress-debug-sections=zlib", "app"});
  const char* before = getenv("TMPDIR");
  const std::string usual = before != nullptr ? before : "";
  setenv("TMPDIR", (dir_.path() / "missing").c_str(), 1);
  EXPECT_EQ(CountRight(), 0);
  before != nullptr ? setenv("TMPDIR", usual.c_str(), 1) : unsetenv("TMPDIR");
  EXPECT_THAT(failure_, HasSubstr("missing (set TMPDIR): No such file"));
}

TEST_P(DebugInformation, MemoryDoesNotFollowItsSize) {
  Link(100, 10'000);  // libdw makes about 60 MB of these lines.
  std::ofstream("/proc/self/clear_refs") << 5;
  [[maybe_unused]] const int64_t before_kb = PeakResidentKb();
  EXPECT_EQ(CountRight(), 100);
#if !__has_feature(address_sanitizer)
  EXPECT_LT(PeakResidentKb() - before_kb, 20'000);
#endif
}

}  // namespace
}  // namespace hookline::testing
