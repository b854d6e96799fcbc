// The disk fills at a random size, while recording and while importing.

#include "hookline/testing/scripted_trace.h"
#include "workload.h"

namespace hookline::testing {
namespace {

namespace fs = std::filesystem;

class FillingTheDisk : public WorkloadTest {
 protected:
  // Runs `command` with this much room in the folder `disk`, and leaves its files in `kept`. Odd
  // rounds use a real file system, where this user may mount one, and the others a file size limit.
  Outcome RunWithRoom(int round, size_t bytes, const Words& command) {
    for (const char* folder : {"disk", "kept"}) {
      fs::remove_all(dir_ / folder);
      fs::create_directory(dir_ / folder);
    }
    const Words isolated = {"unshare", "--map-root-user", "--mount"};
    const bool mounts =
        round % 2 == 1 && Run(isolated + Words{"mount", "-t", "tmpfs", "-", "disk"}).status == 0;
    mounted_rounds_ += mounts ? 1 : 0;
    const std::string limit = fmt::format(
        fmt::runtime(mounts ? "mount -t tmpfs -o size={} - disk &&" : "prlimit --fsize={}"), bytes);
    const std::string script = limit + R"( "$@"; status=$?; cp -a disk/. kept; exit $status)";
    return Run((mounts ? isolated : Words()) + Words{"sh", "-c", script, "sh"} + command);
  }

  void TearDown() override { fmt::print("{} rounds used a tmpfs\n", mounted_rounds_); }

  int mounted_rounds_ = 0;
};
HOOKLINE_TEST_WITH_ONE_CLANG(FillingTheDisk);

TEST_P(FillingTheDisk, RecordingStopsAndLeavesWholeBlocksAndAnUnharmedProgram) {
  for (int round = 0; round < Rounds(2); ++round) {
    SCOPED_TRACE(round);
    // No trace has more than 32 events in a byte, and a step has 7 on average.
    const size_t room = 8192 + (random_() % (kThreads * kManySteps * 6 / 32));
    const Outcome outcome = RunWithRoom(round, room, RecordCommand(0, kManySteps, "disk/run.hlt"));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err,
                ::testing::ContainsRegex("cannot write disk/run.hlt: (No space|File too)"));
    ExpectRightOutput(outcome.out);
    EXPECT_GT(ExpectReadableToItsEnd(dir_ / "kept/run.hlt"), 0);
  }
}

TEST_P(FillingTheDisk, ASnapshotThatDoesNotFitIsRemoved) {
  Build("a.c", R"(
    ZONE void Leaf(void) { Work(); }
    int main(void) { for (int i = 0; i < 500000; ++i) Leaf(); HOOKLINE_SNAPSHOT(); })");
  const Outcome outcome = RunWithRoom(0, 8192,
                                      Hookline({"record", "-o", "disk/run.hlt", "--enable", "*",
                                                "--keep-last", "1000s", "--", "./app"}));
  EXPECT_THAT(outcome.err, HasSubstr("run-1.hlt: File too large"));
  EXPECT_FALSE(fs::exists(dir_ / "kept/run-1.hlt"));
}

TEST_P(FillingTheDisk, AnImportSaysSoAndLeavesNothingBehind) {
  Check(RecordCommand(1000, 20'000));
  Check(Hookline({"import", "run.hlt"}));
  const size_t needed = fs::file_size(dir_ / "run.db");
  for (int round = 0; round < Rounds(4); ++round) {
    SCOPED_TRACE(round);
    const Outcome outcome = RunWithRoom(round, 4096 + (random_() % (needed - 8192)),
                                        Hookline({"import", "run.hlt", "-o", "disk/run.db"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err,
                ::testing::ContainsRegex("disk/run.db: .*(disk is full|File too large)"));
    EXPECT_TRUE(fs::is_empty(dir_ / "kept"));
  }
}

}  // namespace
}  // namespace hookline::testing
