// A clock that steps back, leaps ahead, stands still or changes its rate.

#include <gmock/gmock.h>

#include <random>

#include "fake_program.h"
#include "hookline/abi/note_kinds.h"

namespace hookline::testing {
namespace {

using recorder::ClockReading;
using recorder::TickSteering;

constexpr int64_t kRoundNs = 4'000'000;

// A counter of 3 GHz, unless a test changes that.
struct Machine {
  ClockReading Pass(int64_t ns) {
    now.ticks += static_cast<uint64_t>(static_cast<double>(ns) * ticks_per_ns);
    now.ns += ns;
    return now;
  }
  void Steer(TickSteering& steering, int rounds) {
    for (int round = 0; round < rounds; ++round) steering.Follow(Pass(kRoundNs));
  }
  // Of the scale, just before the next round.
  int64_t ErrorNs(const TickSteering& steering) const {
    const ClockReading soon = Machine(*this).Pass(kRoundNs);
    return std::abs(steering.scale().ToNs(soon.ticks) - soon.ns);
  }

  ClockReading now = {.ticks = uint64_t{1} << 50, .ns = 1'000'000'000'000};
  double ticks_per_ns = 3;
};

TEST(Clock, AJumpOfAnySizeIsMendedInOneRound) {
  std::mt19937_64 random(1);
  Machine machine;
  TickSteering steering{machine.Pass(0), machine.Pass(1'000'000)};
  for (int jump = 0; jump < 200; ++jump) {
    machine.Steer(steering, 1 + (random() % 500));
    const uint64_t size = (uint64_t{1} << 20) + (random() >> (2 + (random() % 42)));
    const uint64_t before = machine.now.ticks;
    machine.now.ticks += jump % 2 == 0 ? size : -size;
    EXPECT_EQ(steering.LatestGoodTicks(machine.now), jump % 2 == 0 ? before : machine.now.ticks);
    machine.Steer(steering, 1);
    ASSERT_LE(machine.ErrorNs(steering), 20) << jump;
  }
}

TEST(Clock, ANewRateIsLearned) {
  for (const double ticks_per_ns : {0.025, 2.0, 2.95, 3.001, 4.5}) {
    Machine machine;
    TickSteering steering{machine.Pass(0), machine.Pass(1'000'000)};
    machine.Steer(steering, 1000);
    machine.ticks_per_ns = ticks_per_ns;
    machine.Steer(steering, 15000);
    EXPECT_LE(machine.ErrorNs(steering), 100) << ticks_per_ns;
  }
}

TEST(Clock, DriftDuringALongPauseIsMendedWithoutAJump) {
  Machine machine;
  TickSteering steering{machine.Pass(0), machine.Pass(1'000'000)};
  machine.ticks_per_ns *= 1.001;
  steering.Follow(machine.Pass(2'000'000'000));
  for (int round = 0; round < 1000; ++round) {
    const int64_t before_ns = steering.scale().ToNs(machine.now.ticks);
    machine.Steer(steering, 1);
    ASSERT_NEAR(steering.scale().ToNs(machine.now.ticks) - before_ns, kRoundNs, kRoundNs / 150.0);
  }
}

TEST(Clock, AFaultWhileItIsFirstMeasuredDoesNotLast) {
  for (const int64_t ticks : {int64_t{0}, int64_t{-5'000'000}, int64_t{1} << 40}) {
    Machine machine;
    const ClockReading first = machine.now;
    machine.now = {.ticks = first.ticks + ticks, .ns = first.ns + 1'000'000};
    TickSteering steering(first, machine.now);
    machine.Steer(steering, 2);
    EXPECT_LE(machine.ErrorNs(steering), 20) << ticks;
  }
}

// Calls of "a" and a note in each, one event in fifty with a wrong time, over several rounds.
std::vector<format::FunctionId> LogWithFaults(FakeProgram& program, int seed) {
  std::mt19937_64 random(seed);
  const auto ticks = [&] {
    const uint64_t offset = (uint64_t{1} << 36) + (random() >> (random() % 28));
    return program.Ticks() + (random() % 50 != 0 ? 0 : random() % 2 == 0 ? offset : -offset);
  };
  abi::ThreadSlot& slot = program.StartThread();
  std::vector<format::FunctionId> codes;
  for (int call = 1; call <= 3000; ++call) {
    program.Log(slot, HOOKLINE_ENTER | program.FlagOf("a"), -64, ticks());
    program.Note(slot, {.kind = HOOKLINE_NOTE_COUNTER}, ticks());
    program.Log(slot, HOOKLINE_EXIT, -64, ticks());
    codes.insert(codes.end(), {1, format::kExitCode});
    if (call % 500 == 0) program.Step();
  }
  return codes;
}

TEST(Clock, WrongTimesCostNoEventAndAreReported) {
  for (int seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const int64_t start_ns = recorder::NowNs() - format::kTimeUnitNs;
    recorder::Options options = FakeProgram::EverythingOn();
    options.use_monotonic_clock = seed % 2 == 0;
    FakeProgram program(options);
    const std::vector<format::FunctionId> codes = LogWithFaults(program, seed);
    const Recording recording = program.Finish();
    const auto is_in_capture =
        ::testing::AllOf(::testing::Ge(start_ns), ::testing::Le(recorder::NowNs() + 1'000'000));

    const format::ZoneEvents& events = recording.events.at(1);
    EXPECT_TRUE(events.codes == codes);
    EXPECT_TRUE(std::ranges::is_sorted(events.times_ns));
    EXPECT_THAT(events.times_ns, ::testing::Each(is_in_capture));
    EXPECT_EQ(recording.notes.at(1).size(), codes.size() / 2);
    for (const format::Note& note : recording.notes.at(1)) ASSERT_THAT(note.ts_ns, is_in_capture);
    ASSERT_FALSE(recording.losses.empty());
    for (const format::Loss& loss : recording.losses) {
      EXPECT_EQ(loss.reason, format::LossReason::kBackwards);
    }
  }
}

}  // namespace
}  // namespace hookline::testing
