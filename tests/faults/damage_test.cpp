// A real trace, cut and corrupted at random offsets.

#include <thread>

#include "hookline/testing/scripted_trace.h"
#include "oracle.h"
#include "workload.h"

namespace hookline::testing {
namespace {

class Damaging : public WorkloadTest {
 protected:
  // Long enough for each thread to have several blocks.
  std::string RecordTrace() {
    Child recorder(RecordCommand(20'000, 100), dir_.path());
    std::this_thread::sleep_for(std::chrono::seconds(1));
    EXPECT_EQ(recorder.Wait().status, 0);
    return ReadWholeFile(dir_ / "run.hlt");
  }

  // Each block is as likely as any other, however small it is.
  size_t AnyOffset(const std::string& trace, const Oracle& oracle) {
    const std::string_view block = oracle.blocks()[random_() % oracle.blocks().size()];
    return (block.data() - trace.data()) + (random_() % block.size());
  }

  void Spoil(std::string& bytes, size_t at) {
    at = std::min(at, bytes.size() - 1);
    const size_t size =
        std::min<size_t>(1 + (random_() % (1U << (random_() % 13))), bytes.size() - at);
    std::string noise(size, '\0');
    switch (random_() % 6) {
      case 0:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random_() % 8)));
        break;
      case 1:
        bytes.erase(at, size);
        break;
      case 2:
        bytes.insert(at, bytes.substr(at, size));
        break;
      case 3:
        bytes.replace(at, size, noise);
        break;
      default:
        std::ranges::generate(noise, std::ref(random_));
        bytes.replace(at, random_() % 2 == 0 ? size : 0, noise);
    }
  }

  void ExpectRecovery(auto damage) {
    const std::string trace = RecordTrace();
    const Oracle oracle(trace);
    size_t intact = 0;
    for (int round = 0; round < Rounds(15); ++round) {
      SCOPED_TRACE(round);
      const std::string remains = damage(trace, oracle);
      intact += oracle.ExpectRecovered(remains, db::Database::Open(dir_.Write("bad.hlt", remains)));
    }
    fmt::print("{} of {} blocks were intact\n", intact, Rounds(15) * oracle.blocks().size());
  }
};
HOOKLINE_TEST_WITH_ONE_CLANG(Damaging);

TEST_P(Damaging, ACutCostsOnlyWhatFollows) {
  ExpectRecovery([this](const std::string& trace, const Oracle& oracle) {
    return trace.substr(0, AnyOffset(trace, oracle));
  });
}

TEST_P(Damaging, CorruptionCostsOnlyTheBlocksThatItTouches) {
  ExpectRecovery([this](const std::string& trace, const Oracle& oracle) {
    std::string bytes = trace;
    for (size_t places = 1 + (random_() % 4); places != 0; --places) {
      Spoil(bytes, AnyOffset(trace, oracle));
    }
    return bytes;
  });
}

}  // namespace
}  // namespace hookline::testing
