// Two billion zones, while threads come and go, must not make either process grow.

#include <algorithm>

#include "hookline/format/trace_reader.h"
#include "hookline/support/error.h"
#include "workload.h"

namespace hookline::testing {
namespace {

constexpr int kStages = 100;
constexpr uint64_t kZones = 2'000'000'000;

constexpr int64_t kMostGrowthKb = 1024;
constexpr int64_t kMostPrivateKb = 16 * 1024;
// Pages of the pool count once they have been used, and that depends on the machine's load.
constexpr int64_t kMostSharedKb = 26 * 1024;

// Each line of input starts a stage: 100 threads, two at a time, of 200,000 zones and a note each.
constexpr std::string_view kSource = R"(
  ZONE void Leaf(void) { Work(); }
  ZONE void Branch(void) { for (int i = 0; i < 9; ++i) Leaf(); Work(); }
  HOOKLINE_NEVER void* Job(void* unused) {
    for (int i = 0; i < 20000; ++i) Branch();
    HOOKLINE_COUNTER("jobs", 1);
    return 0;
  }
  HOOKLINE_NEVER int main(void) {
    for (int stage = 0; printf("ready %d\n", stage), fflush(stdout), getchar() != EOF; ++stage) {
      for (int i = 0; i < 50; ++i) {
        pthread_t threads[2];
        for (int t = 0; t < 2; ++t) pthread_create(&threads[t], 0, Job, 0);
        for (int t = 0; t < 2; ++t) pthread_join(threads[t], 0);
      }
    }
  })";

struct Gauge {
  void Sample() {
    const std::string status = ReadWholeFile(fmt::format("/proc/{}/status", pid));
    const auto kb = [&](std::string_view field) {
      return std::stoll(status.substr(status.find(field) + field.size()));
    };
    private_kb.push_back(kb("RssAnon:"));
    shared_kb = std::max<int64_t>(shared_kb, kb("RssShmem:"));
  }

  // Single samples swing by a megabyte or two with the blocks that are being gathered.
  [[nodiscard]] int64_t MedianOfQuarter(int quarter) const {
    const auto first = private_kb.begin() + (quarter * kStages / 4);
    std::vector samples(first, first + (kStages / 4));
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }

  const char* name;
  pid_t pid;
  std::vector<int64_t> private_kb;
  int64_t shared_kb = 0;
};

using Soak = ProgramTest;
HOOKLINE_TEST_WITH_ONE_CLANG(Soak);

TEST_P(Soak, MemoryStaysFlat) {
  Build("a.c", kSource);
  Child recorder(Hookline({"record", "--enable", "*", "--", "./app"}), dir_.path());
  recorder.AwaitOutput("ready 0");
  const pid_t program =
      std::stoi(ReadWholeFile(fmt::format("/proc/{0}/task/{0}/children", recorder.pid())));
  std::array gauges = {Gauge{"recorder", recorder.pid()}, Gauge{"program", program}};
  for (int stage = 1; stage <= kStages; ++stage) {
    recorder.SendInput("\n");
    recorder.AwaitOutput(fmt::format("ready {}\n", stage));
    for (Gauge& gauge : gauges) gauge.Sample();
  }
  EXPECT_EQ(recorder.Wait().status, 0);
  for (const Gauge& gauge : gauges) {
    const int64_t peak_kb = std::ranges::max(gauge.private_kb);
    fmt::print("{}: private {}, {}, {} and {} kB by quarter, at most {} kB; shared {} kB\n",
               gauge.name, gauge.MedianOfQuarter(0), gauge.MedianOfQuarter(1),
               gauge.MedianOfQuarter(2), gauge.MedianOfQuarter(3), peak_kb, gauge.shared_kb);
    EXPECT_LE(gauge.MedianOfQuarter(3), gauge.MedianOfQuarter(0) + kMostGrowthKb) << gauge.name;
    EXPECT_LE(peak_kb, kMostPrivateKb) << gauge.name;
    EXPECT_LE(gauge.shared_kb, kMostSharedKb) << gauge.name;
  }

  format::TraceReader reader(File::OpenForReading(dir_ / "run.hlt"));
  uint64_t events = 0;
  while (const std::optional<format::Record> record = reader.Next()) {
    if (const auto* zones = std::get_if<format::Zones>(&*record)) events += zones->event_count;
  }
  fmt::print("{} zones in {} bytes\n", events / 2, reader.size_bytes());
  EXPECT_EQ(events, 2 * kZones);
}

}  // namespace
}  // namespace hookline::testing
