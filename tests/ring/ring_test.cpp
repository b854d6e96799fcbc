// The hooks against the recorder in one process and one mapping, where ThreadSanitizer sees both.

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "fake_program.h"
#include "ring_writer.h"

namespace hookline::testing {
namespace {

constexpr int kLongThreads = 3;
constexpr int kShortThreads = 300;  // More than the slots that are prepared at first.
// Together the long threads need more pages than the pool has.
constexpr size_t kLongEvents = 600'000;
constexpr size_t kEventsPerNote = 500;

// Function ids and exits, well nested. A thread's number is its seed.
std::vector<format::FunctionId> ScriptOf(uint64_t number) {
  std::minstd_rand random(number + 1);
  const size_t count = number < kLongThreads ? kLongEvents : 1 + (random() % 5000);
  std::vector<format::FunctionId> codes(count);
  size_t depth = 0;
  for (format::FunctionId& code : codes) {
    code = depth == 0 || (depth < 20 && random() % 2 == 0) ? 1 + (random() % 2) : format::kExitCode;
    code != format::kExitCode ? ++depth : --depth;
  }
  return codes;
}

void Perform(const FakeProgram& program, uint64_t number) {
  const std::array flags = {program.FlagOf("note"), program.FlagOf("a"), program.FlagOf("b")};
  auto frame = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
  for (size_t index = 0; const format::FunctionId code : ScriptOf(number)) {
    if (index++ % kEventsPerNote == 0) LogCounter(flags[0], number);
    if (code == format::kExitCode) {
      LogEvent(HOOKLINE_EXIT, std::exchange(frame, frame + 64));
    } else {
      LogEvent(HOOKLINE_ENTER | flags[code], frame -= 64);
    }
  }
}

// Not `std::atomic`'s default, which would order the threads and so hide their races.
constexpr auto kRelaxed = std::memory_order_relaxed;

void RunThreads(FakeProgram& program) {
  std::atomic<int> busy = kLongThreads + 1;
  std::vector<std::jthread> threads;
  threads.reserve(kLongThreads + 1);
  for (int number = 0; number < kLongThreads; ++number) {
    threads.emplace_back([&, number] {
      Perform(program, number);
      busy.fetch_sub(1, kRelaxed);
    });
  }
  while (program.buffers().waiters.load(kRelaxed) == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  threads.emplace_back([&] {
    for (int number = kLongThreads; number < kLongThreads + kShortThreads; ++number) {
      std::jthread(Perform, std::cref(program), number).join();
    }
    busy.fetch_sub(1, kRelaxed);
  });
  while (busy.load(kRelaxed) != 0) program.Step();
}

TEST(Ring, EveryEventArrivesThroughStallsAndReusedPagesAndSlots) {
  FakeProgram program;
  ConnectHooks(program.control(), program.buffers());
  RunThreads(program);
  const Recording recording = program.Finish();

  for (const format::Loss& loss : recording.losses) {
    ADD_FAILURE() << loss.events << " events were lost for reason "
                  << static_cast<int>(loss.reason);
  }
  ASSERT_EQ(recording.notes.size(), kLongThreads + kShortThreads);
  for (const auto& [track, notes] : recording.notes) {
    const std::vector<format::FunctionId> script = ScriptOf(notes.front().key);
    EXPECT_TRUE(recording.events.at(track).codes == script) << "thread " << notes.front().key;
    EXPECT_EQ(std::ranges::count(notes, notes.front().key, &format::Note::key),
              (script.size() + kEventsPerNote - 1) / kEventsPerNote);
  }
}

}  // namespace
}  // namespace hookline::testing
