// The flag under other linkers, link modes and compiler options.

#include "hookline/support/error.h"
#include "program_test.h"

namespace hookline::testing {
namespace {

class Linking : public ProgramTest {
 protected:
  // Both files define `Shared`, and nothing calls `Unused`.
  void Compile(const Words& options) {
    dir_.Write("shared.h", "ZONE inline void Shared() { Work(); }");
    WriteSource("a.cpp", R"(
      #include "shared.h"
      void Other();
      ZONE static void Twin() { Work(); }
      int main() { Shared(); Twin(); Other(); })");
    WriteSource("b.cpp", R"(
      #include "shared.h"
      ZONE static void Twin() { Work(); }
      ZONE void Unused() { Work(); }
      ZONE void Other() { Shared(); Twin(); Work(); })");
    Clang(Words{"-O2", "-Werror", "-c", "a.cpp", "b.cpp"} + options, /*cxx=*/true);
  }

  void ExpectWorks(const Words& link_options) {
    SCOPED_TRACE(::testing::PrintToString(link_options));
    Clang(Words{"-O2", "-Werror", "-o", "app"} + link_options, /*cxx=*/true);
    Record({"--enable", "re:^(main|Shared|Twin|Other)$"});
    EXPECT_EQ(Tree(), "main(Shared Twin Other(Shared Twin))");
    EXPECT_EQ(Calls(), "Other 1; Shared 2; Twin 1; Twin 1; main 1");
  }

  Words objects_ = {"a.o", "b.o"};
};
HOOKLINE_TEST_WITH_EACH_CLANG(Linking);

TEST_P(Linking, EveryLinkerMergesAndCollects) {
  Compile({"-ffunction-sections", "-fdata-sections"});
  for (const std::string linker : {"bfd", "lld", "mold"}) {
    ExpectWorks(objects_ + Words{"-fuse-ld=" + linker});
    ExpectWorks(objects_ + Words{"-fuse-ld=" + linker, "-Wl,--gc-sections,-z,defs"});
    if (linker == "mold") continue;  // It keeps every section that has a `__start_` name.
    EXPECT_EQ(Query("SELECT count(*) FROM function WHERE name = 'Unused'"), "0");
  }
  for (const char* linker : {"-fuse-ld=lld", "-fuse-ld=mold"}) {
    ExpectWorks(objects_ + Words{linker, "-Wl,--icf=all"});
  }
}

TEST_P(Linking, StaticAndFixedAddressPrograms) {
  Compile({});
  for (const char* mode : {"-static", "-static-pie", "-no-pie"})
    ExpectWorks(objects_ + Words{mode});
}

TEST_P(Linking, PartialLinksAndARepeatedFlag) {
  Compile({Flag()});
  Clang({"-r", "a.o", "-o", "a-part.o"});
  Clang({"-r", "b.o", "-o", "b-part.o"});
  ExpectWorks({"a-part.o", "b-part.o", Flag()});
}

TEST_P(Linking, LinkTimeOptimisationWithOrWithoutThePluginInTheLinker) {
  const std::string loader = Flag().substr(1, Flag().rfind('/')) + "loader.so";
  for (const char* mode : {"-flto=thin", "-flto=full"}) {
    Compile({mode});
    ExpectWorks(objects_ + Words{mode, "-fuse-ld=lld"});
    ExpectWorks(objects_ + Words{mode, "-fuse-ld=lld", "-Wl,--load-pass-plugin=" + loader});
  }
}

TEST_P(Linking, HardeningAndSanitizers) {
  for (const Words& options :
       {Words{"-fstack-protector-all", "-fstack-clash-protection", "-fno-plt", "-fPIC"},
        Words{"-fsanitize=address,undefined"}, Words{"-fsanitize=thread"}}) {
    Compile(options);
    ExpectWorks(objects_ + options);
  }
}

TEST_P(Linking, CodeThatExceptionsMayCrossNeedsNoUnwinder) {
  Build("a.c", R"(
    int (*volatile say)(const char*) = puts;
    ZONE void Variadic(const char* text, ...) { say(text); Work(); }
    int main(void) { Variadic("ran"); })",
        {"-fexceptions", "-nodefaultlibs", "-lc"});
  EXPECT_EQ(Record(), "ran\n");
  EXPECT_EQ(Tree(), "main(Variadic)");
}

TEST_P(Linking, TheGnuAssembler) {
  Build("a.cpp", "int main() { [](void) ZONE { Work(); }(); }", {"-fno-integrated-as"});
  Record();
  EXPECT_EQ(Query("SELECT count(*) FROM zone"), "2");
}

TEST_P(Linking, AssemblyResolversAndNakedFunctions) {
  dir_.Write("data.S", ".data\n.globl answer\nanswer: .long 42\n.section .note.GNU-stack,\"\"\n");
  Build("a.c", R"(
    extern int answer;
    ZONE __attribute__((naked)) void Naked(void) { __asm__("ret"); }
    ZONE static int Chosen(void) { return answer; }
    ZONE void* Resolve(void) { Work(); return Chosen; }
    int Indirect(void) __attribute__((ifunc("Resolve")));
    int main(void) { Naked(); printf("%d", Indirect()); })",
        {"data.S", "-static"});
  EXPECT_EQ(Record(), "42");
  EXPECT_EQ(Tree(), "main(Chosen)");
}

// Resolvers run while the loader relocates, before the runtime has started.
TEST_P(Linking, FunctionsClonedForEachProcessor) {
#ifndef __x86_64__
  GTEST_SKIP() << "the clones are for x86-64";
#endif
  WriteSource("sum.c", R"(
    ZONE void Leaf(void) { Work(); }
    __attribute__((target_clones("avx2", "sse4.2", "default"))) int Sum(int count) {
      int sum = 0;
      for (int i = 0; i < count; ++i) sum += i, Leaf();
      return sum;
    }
    ZONE static int Chosen(void) { return Sum(2) + Sum(1); }
    ZONE static void* Resolve(void) { Work(); return Chosen; }
    int Indirect(void) __attribute__((ifunc("Resolve")));)");
  Clang({"-O2", "-Werror", "-shared", "-fPIC", "sum.c", "-Wl,-z,now", "-o", "sum.so"});
  for (const Words& options :
       {Words{"sum.c"}, Words{"sum.c", "-static"}, Words{"./sum.so", "-Wl,-z,now"}}) {
    Build("a.c", R"(int Indirect(void); int main(void) { printf("%d", Indirect()); })", options);
    EXPECT_EQ(Record(), "1");
    EXPECT_EQ(Tree(), "main(Chosen(Sum(Leaf Leaf) Sum(Leaf)))");
  }
}

TEST_P(Linking, DebugInformationChangesNoSelectionAtAnyLevel) {
  // Leaves of every size around the one at which they start to be guarded.
  std::string source = "volatile int sink;";
  std::string calls;
  std::string body;
  for (int size = 0; size < 30; ++size) {
    body += "{ int local = sink; sink = local + 1; }";
    source += fmt::format("__attribute__((noinline)) void Size{}(void) {{ {} }}", size, body);
    calls += fmt::format("Size{}();", size);
  }
  source += "int main(void) {" + calls + "}";
  for (const char* level : {"-O0", "-O1", "-O2", "-O3"}) {
    Build("a.c", source, {level});
    Record();
    const std::string without = Tree();
    EXPECT_THAT(without, ::testing::AllOf(HasSubstr("Size29"), Not(HasSubstr("Size0"))));
    Build("a.c", source, {level, "-g"});
    Record();
    EXPECT_EQ(Tree(), without) << level;
  }
}

}  // namespace
}  // namespace hookline::testing
