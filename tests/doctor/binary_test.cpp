// `hookline doctor BINARY`.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "program_test.h"

namespace hookline::testing {
namespace {

using ::testing::StartsWith;

constexpr std::string_view kProgram = R"(volatile int count = 3;
  #define LOOP for (int i = 0; i < count; ++i) Work()
  void t_guarded(void) { LOOP; }
  static void t_loop_inlined(void) { LOOP; }
  __attribute__((noinline)) int t_leaf(void) { return count; }
  static int t_inlined(void) { return count + 1; }
  static int t_folded(void) { return 7; }
  HOOKLINE_NEVER void t_never(void) { LOOP; }
  static void t_filtered(void) { LOOP; }
  __attribute__((naked)) void t_naked(void) { __asm__("ret"); }
  __attribute__((returns_twice)) void t_twice(void) { LOOP; }
  void t_alias(void) __attribute__((alias("t_guarded")));
  int main(void) {
    t_loop_inlined(); t_filtered();
    return t_leaf() + t_inlined() - t_folded();
  })";

class DoctorBinary : public ProgramTest {
 protected:
  Outcome Doctor(const Words& arguments) const {
    return Run(Hookline(Words{"doctor"} + arguments));
  }

  // `name reason` for each function selected.
  [[nodiscard]] std::string Reasons(const std::string& selector) const {
    std::string text;
    for (const auto& row : nlohmann::json::parse(Doctor({"app", selector, "--format=json"}).out)) {
      text += fmt::format("{}{} {}", text.empty() ? "" : "; ", row.value("name", ""),
                          row.value("reason", ""));
    }
    return text;
  }

  [[nodiscard]] std::string Refusal(const std::string& file) const {
    const Outcome outcome = Doctor({file});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(DoctorBinary);

TEST_P(DoctorBinary, EachFunctionHasItsReason) {
  flag_options_ = {"--filter", dir_.Write("rules", "exclude t_filtered")};
  Build("a.c", kProgram);
  EXPECT_EQ(Reasons("t_*"),
            "t_alias alias; t_filtered filter; t_folded optimised_out; t_guarded guarded; "
            "t_inlined inlined; t_leaf small_leaf; t_loop_inlined guarded; t_naked naked; "
            "t_never never; t_twice returns_twice");
  EXPECT_EQ(Check(Hookline({"doctor", "app", "t_inlined", "--format", "csv"})),
            "status,reason,name,file,line,symbol\nskipped,inlined,t_inlined," + dir_ / "a.c" +
                ",6,t_inlined\n");
  const std::string table = Check(Hookline({"doctor", "app", "t_l*"}));
  EXPECT_THAT(table, StartsWith("1 of 2 functions instrumented\n  1  instrumented  guarded"));
  EXPECT_THAT(table, HasSubstr("--all-functions adds it"));
  EXPECT_THAT(Doctor({"app", "t_laef"}).err, HasSubstr("did you mean 't_leaf'"));
  EXPECT_THAT(Check(Hookline({"doctor", "app"})),
              ::testing::AllOf(HasSubstr("small_leaf"), Not(HasSubstr("t_leaf"))));
  EXPECT_THAT(Check(Hookline({"doctor", "app", "*"})),
              Not(::testing::ContainsRegex("__hookline|hookline::")));
}

TEST_P(DoctorBinary, ACallThatNeverReturnsCountsOnlyIfTheFunctionHasNoOtherEnd) {
  for (const char* level : {"-O0", "-O2"}) {
    Build("a.c", R"(
      int t_checks(int count) { if (count < 0) abort(); return count; }
      void t_leaves(void) { puts("done"); exit(0); }
      int main(void) {})",
          {level});
    EXPECT_EQ(Reasons("t_*"), "t_checks small_leaf; t_leaves guarded") << level;
  }
  EXPECT_THAT(Doctor({"app", "t_checks"}).out,
              HasSubstr("except on the way to a throw or an exit"));
}

TEST_P(DoctorBinary, ReasonsSurviveEachLinkerAndAreNeverLoaded) {
  const std::string lld = fmt::format("-fuse-ld=lld-{}", GetParam());
  for (const Words& options :
       {Words{"-fuse-ld=mold", "-Wl,--gc-sections"}, Words{"-Wl,--gc-sections", "-g", "-gz"},
        Words{lld, "-flto=thin"},
        Words{"-fno-integrated-as", "-fuse-ld=gold", "-fvisibility=hidden"}}) {
    SCOPED_TRACE(options.front());
    Build("a \"é\".c", kProgram, options);
    EXPECT_EQ(Reasons("re:^(main|t_inlined|t_leaf)$"),
              "main guarded; t_inlined inlined; t_leaf small_leaf");
    EXPECT_THAT(Reasons("file:*.c"), Not(HasSubstr("no_flag")));
    EXPECT_THAT(Doctor({"app", "t_leaf"}).out, HasSubstr("/a \"é\".c"));
    EXPECT_THAT(Check({"readelf", "-lW", "app"}), Not(HasSubstr(".debug.hookline")));
  }
}

TEST_P(DoctorBinary, FilesWithAndWithoutTheFlagAreToldApart) {
  WriteSource("plain.c", R"(
    __attribute__((noinline)) static void t_same(void) { puts("a"); puts("b"); }
    void t_plain(void) { t_same(); })");
  Check({Compiler(), kIncludeOption, "-c", "plain.c"});
  Build("a.c", R"(
    ZONE static void t_same(void) { Work(); }
    int main(void) { t_same(); HOOKLINE_ZONE("t_by.hand"); })",
        {"plain.o"});
  EXPECT_EQ(Reasons("t_*"), "t_by.hand manual; t_plain no_flag; t_same no_flag; t_same guarded");
}

TEST_P(DoctorBinary, AHeadersFunctionIsListedOnceAndLibraryHelpersAreNot) {
  dir_.Write("box.h", R"(#include <utility>
    struct Box { volatile int size; int Size() const { return size; } Box(); };)");
  WriteSource("b.cpp", R"(#include "box.h"
    Box::Box() { size = Size(); }
    void B(void (*f)()) noexcept { f(); })");
  Build("a.cpp", R"(#include "box.h"
    void A(void (*f)()) noexcept { f(); }
    int main(int count, char**) { return Box().Size() + std::exchange(count, 0); })",
        {"-std=c++20", "b.cpp"});
  EXPECT_EQ(Reasons("Box::*"), "Box::Box small_leaf; Box::Size inlined");
  EXPECT_EQ(Reasons("__clang*"), "__clang_call_terminate used_by_hooks");
  EXPECT_EQ(Reasons("std::*"), "std::exchange<int, int> system_header");
  EXPECT_EQ(Check({"sh", "-c", "readelf -p .debug.hookline app | grep -c _ZNK3Box4SizeEv"}), "1\n");
}

TEST_P(DoctorBinary, AStrippedProgramStillListsItsZones) {
  Build("a.c", kProgram);
  Check({"strip", "--strip-debug", "app"});
  EXPECT_EQ(Reasons("t_l*"), "t_leaf unknown; t_loop_inlined guarded");
  Check({"strip", "app"});
  EXPECT_EQ(Reasons("t_l*"), "t_loop_inlined guarded");
  const Outcome outcome = Doctor({"app"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("app is stripped. It can be recorded"));
}

TEST_P(DoctorBinary, AProgramWithoutZonesIsToldWhy) {
  const auto complaint = [this] {
    const Outcome outcome = Doctor({"app"});
    EXPECT_EQ(outcome.status, 1);
    return outcome.err;
  };
  dir_.Write("a.c", "int main(void) {}");
  Clang({"a.c", "-o", "app"});
  EXPECT_THAT(complaint(), HasSubstr("built with the flag, but no function is a zone"));
  Check({Compiler(), "-c", "a.c"});
  Clang({"a.o", "-o", "app"});
  EXPECT_THAT(complaint(), HasSubstr("give the flag when compiling too"));
  Check({Compiler(), "a.o", "-o", "app"});
  EXPECT_THAT(complaint(), HasSubstr("app was built without the flag"));
  EXPECT_EQ(Reasons("main"), "main no_flag");
}

TEST_P(DoctorBinary, OtherFilesAreNamedForWhatTheyAre) {
  Build("a.c", kProgram);
  Clang({"-c", "a.c"});
  Check({"sh", "-c",
         "ar rc a.a a.o; head -c 5000 app >cut; mkfifo pipe; objcopy --only-keep-debug app debug;"
         "printf '\\2nonsense\\0' >junk; objcopy --update-section .debug.hookline=junk app bad"});
  EXPECT_THAT(Refusal(dir_.Write("run", "#!/bin/sh\n")), HasSubstr("run is a script"));
  EXPECT_THAT(Refusal("a.c"), HasSubstr("a.c is not a Linux program or shared library"));
  EXPECT_THAT(Refusal(dir_.Write("empty", "")), HasSubstr("is not a Linux program"));
  EXPECT_THAT(Refusal("a.o"), HasSubstr("a.o is not linked yet"));
  EXPECT_THAT(Refusal("a.a"), HasSubstr("a.a is not linked yet"));
  EXPECT_THAT(Refusal("cut"), HasSubstr("cut is cut or damaged"));
  EXPECT_THAT(Refusal("bad"), HasSubstr("bad is damaged in .debug.hookline"));
  EXPECT_THAT(Refusal("debug"), HasSubstr("holds only debug information"));
  EXPECT_THAT(Refusal("pipe"), HasSubstr("pipe is not a regular file"));
  EXPECT_THAT(Refusal("missing"), HasSubstr("cannot open missing"));
}

}  // namespace
}  // namespace hookline::testing
