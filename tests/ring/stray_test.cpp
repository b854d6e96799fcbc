// Programs that go past the recorder's limits, or write where they should not.

#include <gmock/gmock.h>

#include <bit>

#include "fake_program.h"
#include "hookline/abi/note_kinds.h"

namespace hookline::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Stray, APageThatLinksToItselfIsReadOnce) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  program.Log(slot, HOOKLINE_ENTER | program.FlagOf("a"), -64, program.Ticks());
  program.buffers().next_page[slot.page] = slot.page.load();
  const Recording recording = program.Finish();

  EXPECT_THAT(recording.events.at(1).codes, ElementsAre(1));
  EXPECT_EQ(recording.losses.size(), 1);
}

// A counter whose value, read as an event, would enter "b". Returns the `what` that it lacks.
uint32_t HalfWriteANote(FakeProgram& program, abi::ThreadSlot& slot) {
  const auto value = std::bit_cast<double>(uint64_t{HOOKLINE_ENTER | program.FlagOf("b")} << 32);
  program.Note(slot, {.value = value, .kind = HOOKLINE_NOTE_COUNTER}, program.Ticks());
  return program.buffers().pages[slot.page].events[0].what.exchange(0);
}

TEST(Stray, ANoteIsAwaitedHoweverLongItsThreadIsKeptFromFinishingIt) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  const uint32_t what = HalfWriteANote(program, slot);
  for (int round = 0; round < 50; ++round) program.Step();
  program.buffers().pages[slot.page].events[0].what = what;
  const Recording recording = program.Finish();

  EXPECT_EQ(recording.notes.at(1).size(), 1);
  EXPECT_EQ(recording.events.size() + recording.losses.size(), 0);
}

TEST(Stray, ANoteThatAHandlerInterruptsForGoodIsOneLostEvent) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  HalfWriteANote(program, slot);
  program.Log(slot, HOOKLINE_ENTER | program.FlagOf("a"), -64, program.Ticks());
  const Recording recording = program.Finish();

  EXPECT_THAT(recording.events.at(1).codes, ElementsAre(1));
  ASSERT_EQ(recording.losses.size(), 1);
  EXPECT_EQ(recording.losses[0].events, 1);
}

TEST(Stray, AnEventAtTheGreatestDepthEndsNothing) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  program.Log(slot, HOOKLINE_ENTER | program.FlagOf("a"), -64, program.Ticks());
  program.Log(slot, HOOKLINE_RESUME, slot.stack_top + 1, program.Ticks());

  EXPECT_THAT(program.Finish().events.at(1).codes, ElementsAre(1));
}

TEST(Stray, AFiberThatIsDeclaredDoneWhileItRunsKeepsItsZones) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  program.Note(slot, {.key = 7, .kind = HOOKLINE_NOTE_FIBER_SWITCH}, program.Ticks());
  program.Note(slot, {.key = 7, .kind = HOOKLINE_NOTE_FIBER_DONE}, program.Ticks());
  program.Log(slot, HOOKLINE_ENTER | program.FlagOf("a"), -64, program.Ticks());
  program.Log(slot, HOOKLINE_EXIT, -64, program.Ticks());

  EXPECT_THAT(program.Finish().events.at(1).codes, ElementsAre(1, format::kExitCode));
}

TEST(RecorderLimits, CallsBeyondTheDepthLimitAreCounted) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  constexpr uint32_t kCalls = format::kMaxDepth + 5;
  const uint32_t enter = HOOKLINE_ENTER | program.FlagOf("a");
  for (uint32_t depth = 1; depth <= kCalls; ++depth) {
    program.Log(slot, enter, -32 * depth, program.Ticks());
  }
  for (uint32_t depth = kCalls; depth != 0; --depth) {
    program.Log(slot, HOOKLINE_EXIT, -32 * depth, program.Ticks());
  }
  const Recording recording = program.Finish();

  EXPECT_EQ(recording.events.at(1).codes.size(), 2 * format::kMaxDepth);
  ASSERT_EQ(recording.losses.size(), 1);
  EXPECT_EQ(recording.losses[0].reason, format::LossReason::kTooDeep);
  EXPECT_EQ(recording.losses[0].events, 5);
}

TEST(RecorderLimits, OfTooManyFibersTheIdleOnesEnd) {
  FakeProgram program;
  abi::ThreadSlot& slot = program.StartThread();
  const auto resume = [&](uint64_t key) {
    program.Note(slot, {.key = key, .kind = HOOKLINE_NOTE_FIBER_SWITCH}, program.Ticks());
  };
  for (uint64_t key = 1; key <= recorder::kMaxLiveFibers + 1; ++key) resume(key);
  resume(recorder::kMaxLiveFibers);
  resume(1);
  const Recording recording = program.Finish();

  EXPECT_EQ(recording.tracks.size(), recorder::kMaxLiveFibers + 2);
  EXPECT_THAT(recording.messages, ElementsAre(HasSubstr("HOOKLINE_FIBER_DONE")));
}

}  // namespace
}  // namespace hookline::testing
