// A signal stack that is an array in one of the thread's own frames.

#include "program_test.h"

namespace hookline::testing {
namespace {

class SignalStack : public ProgramTest {
 protected:
  void BuildWithHandler(std::string_view source) {
    Build("a.c", std::string(R"(
      sigjmp_buf target;
      ZONE void Leaf(void) { Work(); }
      ZONE void Handler(int number) { Leaf(); if (number == SIGUSR2) siglongjmp(target, 1); Work(); }
      ZONE void Interrupted(int number) { raise(number); Leaf(); Work(); }
      ZONE void Outer(int number) { Interrupted(number); Leaf(); Work(); }
      HOOKLINE_NEVER void Use(char* stack) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 16, .ss_flags = stack ? 0 : SS_DISABLE}, 0);
        struct sigaction action = {.sa_handler = Handler, .sa_flags = SA_ONSTACK};
        sigaction(SIGUSR1, &action, 0), sigaction(SIGUSR2, &action, 0);
      })")
                     .append(source));
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(SignalStack);

TEST_P(SignalStack, AHandlerNestsInWhatItInterrupted) {
  BuildWithHandler(R"(
    int main(void) {
      char stack[1 << 16];
      Use(stack);
      Outer(SIGUSR1);
      if (!sigsetjmp(target, 1)) Outer(SIGUSR2);
      Leaf();
      Use(0);
    })");
  const std::string calls =
      "Outer(Interrupted(Handler(Leaf) Leaf) Leaf) Outer(Interrupted(Handler(Leaf))) Leaf";
  Record();
  EXPECT_EQ(Tree(), "main(" + calls + ")");
  EXPECT_EQ(Losses(), "");
  Record({"--enable", "*", "--disable", "main"});  // The thread's first event now comes later.
  EXPECT_EQ(Tree(), calls);
}

TEST_P(SignalStack, ItsMemoryIsOrdinaryStackAgainAfterwards) {
  BuildWithHandler(R"(
    char* volatile kept;
    ZONE void Setup(void) { char stack[1 << 16]; Use(stack); Use(0); Work(); }
    ZONE void Jump(void) { siglongjmp(target, 1); }
    ZONE void Big(int jump) { char room[1 << 17]; kept = room; jump ? Jump() : Leaf(); Work(); }
    ZONE void Within(void) { Big(0); if (!sigsetjmp(target, 1)) Big(1); Leaf(); Work(); }
    ZONE void Above(void) { char room[1 << 12]; kept = room; Within(); Leaf(); Work(); }
    int main(void) { Setup(); Above(); })");
  Record();
  EXPECT_EQ(Tree(), "main(Setup Above(Within(Big(Leaf) Big(Jump) Leaf) Leaf))");
  EXPECT_EQ(Losses(), "");
}

}  // namespace
}  // namespace hookline::testing
