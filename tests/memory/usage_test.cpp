#include <unistd.h>

#include "memory_test.h"

namespace hookline::testing {
namespace {

class Usage : public MemoryTest {};

// It sleeps at the end, so that a reading has all that it used.
constexpr std::string_view kHungry = R"(
  #include <string.h>
  #include <sys/mman.h>
  #include <time.h>
  #include <unistd.h>
  int main(void) {
    enum { kBytes = 40 << 20 };
    char* memory = mmap(0, kBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, kBytes, MADV_NOHUGEPAGE);
    memset(memory, 1, kBytes);
    while (clock() < CLOCKS_PER_SEC / 10) {}
    usleep(700000);
  })";

TEST_F(Usage, FollowsAPlainProgramWithoutTheKernelsHelp) {
  Gcc("hungry.c", kHungry, {"-o", "hungry"});
  Check(Hookline({}) +
        Words{"record", "--sample-rate", "off", "--scheduler", "off", "--", "./hungry"});
  EXPECT_EQ(Query(fmt::format(R"(
              SELECT name, max(rss_bytes) >> 20 BETWEEN 40 AND 43,
                     sum(minor_faults) - (40 << 20) / {} BETWEEN 0 AND 1000,
                     sum(cpu_dur) BETWEEN 100e6 AND 150e6, sum(dur) = max(ts + dur) - min(ts)
              FROM process_usage JOIN process ON id = process_id GROUP BY id)",
                              getpagesize())),
            "hungry 1 1 1 1");
  EXPECT_EQ(Query("SELECT name FROM track WHERE kind = 'process_usage' AND process_id = 1"),
            "CPU load (%); Page faults a second; RSS (MB)");
  EXPECT_THAT(Check(Hookline({"export", "run.hlt", "--to", "perfetto", "-o", "-"})),
              ::testing::ContainsRegex(R"x("ph":"C"[^}]*"RSS \(MB\)","args":\{"value":4[1-5]\.)x"));
}

}  // namespace
}  // namespace hookline::testing
