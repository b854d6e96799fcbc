#include "memory_test.h"

namespace hookline::testing {
namespace {

class NoteStacks : public MemoryTest {};

constexpr std::string_view kNoting = R"(
  #include <hookline.h>
  #include <stdio.h>
  #include <sys/mman.h>
  #include <ucontext.h>
  #define APART __attribute__((noipa)) void
  static int evaluated;
  static ucontext_t own, fiber;

  APART say(const char* text) { HOOKLINE_MESSAGE_STACK((++evaluated, text)); asm(""); }
  APART work(void) {
    HOOKLINE_ZONE("outer");
    { HOOKLINE_ZONE("inner"); HOOKLINE_ZONE_STACK(); HOOKLINE_ZONE_VALUE(7); }
    HOOKLINE_MESSAGE("bare");
    HOOKLINE_ALLOC_STACK("pool", 4096, 32);
    HOOKLINE_FREE("pool", 4096);
    HOOKLINE_ALLOC("pool", 4096, 64);
  }
  APART large(void) { volatile char room[20000]; room[0] = 0; say("large"); work(); asm(""); }
  APART huge(void) { volatile char room[90000]; room[0] = 0; say("huge"); asm(""); }
  APART on_fiber(void) { say("fiber"); asm(""); }

  int main(void) {
    large();
    huge();
    /* Nothing can be read beyond this stack's end. */
    char* stack = mmap(0, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + (1 << 16), 1 << 16, PROT_NONE);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 1 << 16};
    fiber.uc_link = &own;
    makecontext(&fiber, on_fiber, 0);
    swapcontext(&own, &fiber);
    printf("%d", evaluated);
  })";

TEST_F(NoteStacks, JoinTheirZoneMessageOrAllocation) {
  Gcc("app.c", kNoting, {"-Wall", "-Wno-unused-but-set-variable", "-Werror", "-o", "app"});
  EXPECT_EQ(Check({"./app"}), "0");
  Check({"gcc", "-fsyntax-only", "-DHOOKLINE_OFF", kIncludeOption, "app.c"});
  for (const Words& options : {Words{"--enable", "*"}, Words{"--keep-last", "10s"}}) {
    EXPECT_EQ(Record(options), "3");
    EXPECT_EQ(Query(WithPaths(R"(
                SELECT name, names, (SELECT group_concat(value) FROM zone_note) FROM zone_stack
                JOIN zone ON zone.id = zone_id JOIN path USING (stack_id))")),
              "inner main>large>work 7.0");
    EXPECT_EQ(Query(WithPaths(R"(
                SELECT text, iif(text = 'fiber', substr(names, -12), names)
                FROM message NATURAL LEFT JOIN message_stack NATURAL LEFT JOIN path ORDER BY ts)")),
              "large main>large>say; bare; huge >(callers unknown)>huge>say; fiber on_fiber>say");
    EXPECT_EQ(
        Query(WithPaths(
            "SELECT size, names FROM allocation NATURAL JOIN allocation_stack NATURAL JOIN path")),
        "32 main>large>work");
  }
}

}  // namespace
}  // namespace hookline::testing
