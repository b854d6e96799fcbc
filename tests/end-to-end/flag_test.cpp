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

TEST_P(Flags, ACommandThatWouldNotLinkStillDoesNot) {
  EXPECT_EQ(Run({Compiler(), Flag(), "-v"}).status, 0);
  EXPECT_THAT(Run({Compiler(), Flag()}).err, HasSubstr("no input files"));
  dir_.Write("all.h", "int puts(const char*);");
  Clang({"-Werror", "-x", "c-header", "all.h", "-o", "all.h.pch"});
  dir_.Write("a.c", R"(int main(void) { puts("a"); })");
  Clang({"-Werror", "-include-pch", "all.h.pch", "a.c", "-o", "app"});
  Record();
  EXPECT_EQ(Tree(), "main");
}

// Clang then passes them in a response file, inside which mold expands no other.
TEST_P(Flags, LinksWithVeryManyOptionsAndKeepsTheUsersFolders) {
  WriteSource("part.c", "ZONE void part(void) { Work(); }");
  Clang({"-c", "part.c"});
  Check({"ar", "rc", "libpart.a", "part.o"});
  const Words padding(1500, "-L" + std::string(100, 'x'));
  Build("a.c", "void part(void); ZONE int main(void) { part(); }",
        Words{"-L.", "-lpart", "-fuse-ld=mold"} + padding);
  Record();
  EXPECT_EQ(Tree(), "main(part)");
}

TEST_P(Flags, AProgramThatForbidsBssIsRecordedAndKeepsItsDataOutOfIt) {
  dir_.Write("both.h", "ZONE inline void Both() { Work(); }");
  WriteSource("usual.cpp", "#include \"both.h\"\nZONE void Usual() { Both(); }");
  Clang({"-O2", "-c", "usual.cpp"}, /*cxx=*/true);
  for (const char* linker : {"-fuse-ld=bfd", "-fuse-ld=mold"}) {
    Build("a.cpp", R"(#include "both.h"
      int zero;
      void Usual();
      int main() { Both(); Usual(); })",
          {"-fno-zero-initialized-in-bss", "-fdata-sections", linker, "usual.o"});
    Record();
    EXPECT_EQ(Tree(), "main(Both Usual(Both))");
    EXPECT_THAT(Check({"nm", "app"}), ::testing::ContainsRegex(" [Dd] zero\n"));
  }
  Clang({"-fno-zero-initialized-in-bss", "-fno-integrated-as", "a.cpp", "usual.o", "-o", "app"},
        /*cxx=*/true);
  Check({"./app"});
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
