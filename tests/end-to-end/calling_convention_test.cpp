// A traced call must pass and return every kind of value unchanged.

#include <filesystem>

#include "program_test.h"

namespace hookline::testing {
namespace {

using CallingConvention = ProgramTest;
HOOKLINE_TEST_WITH_EACH_CLANG(CallingConvention);

// The loop crosses many page ends, so that each call also meets the hooks' slow path.
constexpr std::string_view kEveryKindOfCall = R"(
  #include <complex.h>
  typedef float Four __attribute__((vector_size(16)));
  typedef double Wide __attribute__((vector_size(32)));
  struct Pair { long a; double b; };
  struct Big { long words[9]; };
  struct Aligned { _Alignas(64) long word; };
  struct Floats { float x, y, z, w; };
  ZONE long Integers(long a, long b, long c, long d, long e, long f, long g, long h, char i, long j) {
    return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j;
  }
  ZONE double Reals(double a, float b, double c, double d, double e, double f, double g, double h,
                    float i, double j) {
    return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j;
  }
  ZONE long double complex Extended(long double a, int b, long double c) { return a / b + c * I; }
  ZONE __int128 Huge(long a, __int128 b, __int128 c, __int128 d, __int128 e) { return a + b * c - d * e; }
  ZONE Four Vector(Four a, Four b) { return a * b; }
  ZONE void WideVector(Wide* out, Wide a, Wide b) { *out = a / b; }
  ZONE struct Pair Swap(struct Pair pair) { return (struct Pair){pair.b, pair.a}; }
  ZONE struct Big Shift(struct Big big, int by) { big.words[8] += big.words[0] + by; return big; }
  ZONE long Strict(struct Aligned value) { return value.word + (long)&value % 64; }
  ZONE struct Floats Mix(struct Floats a, struct Floats b, struct Floats c, struct Floats d,
                         struct Floats e) {
    return (struct Floats){a.x + e.w, b.y + e.z, c.z + e.y, d.w + e.x};
  }
  ZONE double Variadic(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) sum += va_arg(list, double) * va_arg(list, long);
    va_end(list);
    return sum;
  }
  ZONE int Errno(int value) { int before = errno; errno = value; return before; }
  ZONE __attribute__((noinline)) char* Caller(void) { Work(); return __builtin_return_address(0); }
  ZONE __attribute__((preserve_most)) long Preserving(long a) { Work(); return a * 3; }
  int main(void) {
    long double sum = 0;
    for (int i = 1; i <= 3000; ++i) {
      sum += Integers(i, 2, 3, 4, 5, 6, 7, i, 9, i) + Reals(i, 2, 3, 4, 5, 6, 7, i, 9, i);
      long double complex z = Extended(i, 3, 0.1L);
      sum += creall(z) + cimagl(z) + (long)(Huge(i, (__int128)i << 40, 1L << 40, i, 5) >> 60);
      sum += Vector((Four){1, 2, 3, i}, (Four){5, 6, 7, 8})[3];
      Wide wide;
      WideVector(&wide, (Wide){1, 2, 3, i}, (Wide){5, 6, 7, 8});
      struct Pair pair = Swap((struct Pair){i, 4});
      sum += wide[3] + pair.a + 2 * pair.b + Shift((struct Big){{i, [8] = 4}}, 2).words[8];
      struct Floats f = {1, 2, 3, i};
      sum += Strict((struct Aligned){i}) + Mix(f, f, f, f, f).x + Variadic(2, 0.5, 3L, 1.5, (long)i);
      errno = i;
      sum += Errno(-i);
      sum += errno * 2 + ((unsigned long)(Caller() - (char*)main) < 8192) + Preserving(i);
    }
    printf("%La\n", sum);
  })";

constexpr std::string_view kEveryCount =
    "Caller 3000; Errno 3000; Extended 3000; Huge 3000; Integers 3000; Mix 3000; Preserving 3000; "
    "Reals 3000; Shift 3000; Strict 3000; Swap 3000; Variadic 3000; Vector 3000; WideVector 3000; "
    "main 1";

TEST_P(CallingConvention, ResultsAreBitIdentical) {
  for (const Words& options : {Words{"-O0"}, Words{"-O2"}, Words{"-O3", "-march=native"}}) {
    Build("a.c", kEveryKindOfCall, options + Words{"-Wno-psabi"});
    Check(Words{Compiler(), "-w", kIncludeOption, "a.c", "-o", "plain"} + options);
    const std::string expected = Check({"./plain"});
    EXPECT_EQ(Check({"./app"}), expected);
    for (const Words& clock : {Words{}, Words{"--monotonic-clock"}}) {
      EXPECT_EQ(Record(Words{"--enable", "*"} + clock), expected);
      EXPECT_EQ(Calls(), kEveryCount);
    }
  }
}

class Emulated : public ProgramTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(HOOKLINE_BUILD_DIR "/lib/hookline/libhookline-aarch64.a")) {
      GTEST_SKIP() << "this build has no AArch64 runtime";
    }
    flag_options_ = {"--compiler", Compiler() + " " + target_.front()};
  }

  Words target_ = {"--target=aarch64-linux-gnu", "-mbranch-protection=standard"};
  Words command_ = {"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./app"};
};
HOOKLINE_TEST_WITH_EACH_CLANG(Emulated);

TEST_P(Emulated, Aarch64ResultsAreBitIdentical) {
  for (const char* level : {"-O0", "-O2"}) {
    Build("a.c", kEveryKindOfCall, target_ + Words{level});
    const std::string expected = Check(command_);
    EXPECT_EQ(Record({}, command_), expected);
    EXPECT_EQ(Calls(), kEveryCount);
  }
}

TEST_P(Emulated, Aarch64UnwindsJumpsAndMakesTailCalls) {
  Build("a.cpp", R"(
    jmp_buf target;
    ZONE void Leaf() { Work(); }
    ZONE void Tail() { Leaf(); }
    ZONE void Throw(long, long, long, long, long, long, long, long, long on_stack) { throw on_stack; }
    ZONE void Jump() { longjmp(target, 1); }
    ZONE void Outer(bool jump) { jump ? Jump() : Throw(1, 2, 3, 4, 5, 6, 7, 8, 9); Work(); }
    ZONE void* Thread(void*) { Tail(); return nullptr; }
    int main() {
      try { Outer(false); } catch (long value) { printf("%ld", value); Tail(); }
      if (!setjmp(target)) Outer(true);
      pthread_t thread;
      pthread_create(&thread, nullptr, Thread, nullptr);
      pthread_join(thread, nullptr);
      Leaf();
    })",
        target_);
  EXPECT_EQ(Record({}, command_), "9");
  EXPECT_EQ(Tree(), "main(Outer(Throw) Tail(Leaf) Outer(Jump) Leaf) | Thread(Tail(Leaf))");
}

}  // namespace
}  // namespace hookline::testing
