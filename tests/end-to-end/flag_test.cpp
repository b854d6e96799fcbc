// `hookline flags`, and what a program built with it does when nobody records.

#include "program_test.h"

namespace hookline::testing {
namespace {

using Flags = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(Flags);

TEST_P(Flags, IsOneWordThatChangesWithTheFilter) {
  flag_options_ = {"--compiler", Compiler(true), "--filter", dir_.Write("rules", "exclude a")};
  const std::string first = Flag();
  EXPECT_EQ(first.find_first_of(" \n"), std::string::npos);
  EXPECT_EQ(Flag(), first);
  dir_.Write("rules", "exclude b");
  EXPECT_NE(Flag(), first);
}

TEST_P(Flags, MistakesAreNamed) {
  const auto error_of = [this](const Words& options) {
    const Outcome outcome = Run(Hookline(Words{"flags"} + options));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  EXPECT_THAT(error_of({"--compiler", "g++"}), HasSubstr("g++ is not Clang"));
  EXPECT_THAT(error_of({"--compiler", "no-such-cc"}), HasSubstr("cannot run the compiler"));
  EXPECT_THAT(error_of({"--compiler", Compiler() + " --target=riscv64-linux-gnu"}),
              HasSubstr("other than x86-64 or AArch64"));
  dir_.Write("rules", "include a\r\nexlude b\r\n");
  EXPECT_THAT(error_of({"--filter", "rules"}),
              HasSubstr("rules:2: a rule starts with include, exclude or auto, not 'exlude'; did "
                        "you mean 'exclude'"));
}

TEST_P(Flags, AClangWithoutAPluginGetsAPlainMessage) {
  Check({"mkdir", "-p", "moved here/lib"});
  const std::string build = HOOKLINE_BUILD_DIR;
  Check({"cp", "-r", build + "/bin", build + "/include", "moved here"});
  Check({"cp", "-r", build + "/lib/hookline", "moved here/lib"});
  WriteSource("a.c", "int main(void) {}");
  const Words compile = {"sh", "-c", Compiler() + " $('moved here/bin/hookline' flags) a.c"};
  Check(compile);

  const std::string major = std::to_string(GetParam());
  Check({"rm", "moved here/lib/hookline/plugin-" + major + ".so"});
  const Outcome outcome = Run(compile);
  EXPECT_NE(outcome.status, 0);
  EXPECT_EQ(outcome.err, "hookline: this Hookline has no plugin for Clang " + major +
                             "; install llvm-" + major + "-dev and build Hookline again\n");
}

TEST_P(Flags, AnUnrecordedProgramGainsNoThreadDescriptorOrLibrary) {
  constexpr std::string_view kInventory = R"(
    int main(void) {
      printf("errno %d\n", errno);
      return system("ls /proc/$PPID/fd; ls; ls /proc/$PPID/task | wc -l;"
                    "grep -e SigCgt -e SigIgn /proc/$PPID/status; grep -o '/.*\\.so.*' /proc/$PPID/maps | sort -u");
    })";
  Build("a.c", kInventory);
  Check({Compiler(), kIncludeOption, "a.c", "-o", "plain"});
  EXPECT_EQ(Check({"./app"}), Check({"./plain"}));
}

TEST_P(Flags, AnUnrecordedProgramLeavesNoSharedMemory) {
  Build("a.c", R"(int main(void) { puts("up"); fflush(stdout); pause(); })");
  Child program({"./app"}, dir_.path());
  program.AwaitOutput("up");
  const Words count = {"awk", "$5 == " + std::to_string(program.pid()) + "{n++} END {print n + 0}",
                       "/proc/sysvipc/shm"};
  EXPECT_EQ(Check(count), "1\n");
  kill(program.pid(), SIGKILL);
  program.Wait();
  EXPECT_EQ(Check(count), "0\n");
}

}  // namespace
}  // namespace hookline::testing
