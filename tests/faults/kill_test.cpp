// SIGKILL at a random moment, from the program's start on.

#include <sys/prctl.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "workload.h"

namespace hookline::testing {
namespace {

class Killing : public WorkloadTest {
 protected:
  static pid_t AwaitProgram(const Child& recorder) {
    const std::string path = fmt::format("/proc/{0}/task/{0}/children", recorder.pid());
    for (int attempt = 0; attempt < 300'000; ++attempt) {
      if (const std::string pids = ReadWholeFile(path); !pids.empty()) return std::stoi(pids);
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    Fail("the recorder never started the program");
  }

  // Short waits are likelier, since most happens at the start.
  void WaitUpTo(double ms) {
    const double share = std::pow(std::uniform_real_distribution()(random_), 2);
    std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(share * ms));
  }

  [[nodiscard]] bool HasTrace() const {
    return std::filesystem::exists(dir_ / "run.hlt") &&
           !std::filesystem::is_empty(dir_ / "run.hlt");
  }
};
HOOKLINE_TEST_WITH_ONE_CLANG(Killing);

TEST_P(Killing, TheProgramLosesNoCall) {
  int traces = 0;
  for (int round = 0; round < Rounds(6); ++round) {
    SCOPED_TRACE(round);
    std::filesystem::remove(dir_ / "run.hlt");
    Child recorder(RecordCommand(0, 0), dir_.path());
    const pid_t program = AwaitProgram(recorder);
    WaitUpTo(40);
    kill(program, SIGKILL);
    EXPECT_EQ(recorder.WaitWithInputOpen().status, 128 + SIGKILL);

    const std::vector<uint64_t> steps = FinishedSteps();
    std::vector<uint64_t> recorded(kThreads);
    if (HasTrace()) {
      ++traces;
      recorded = ExpectKnownCalls(db::Database::Open(dir_ / "run.hlt"));
      EXPECT_EQ(Losses(), "");
    }
    // A thread may die between the end of a step and counting it.
    for (int i = 0; i < kThreads; ++i) EXPECT_LE(recorded[i] - steps[i], 1) << "thread " << i;
  }
  fmt::print("{} of {} programs lived long enough for a trace\n", traces, Rounds(6));
}

TEST_P(Killing, TheRecorderLeavesWholeBlocksAndAnUnharmedProgram) {
  size_t blocks = 0;
  for (int round = 0; round < Rounds(4); ++round) {
    SCOPED_TRACE(round);
    std::filesystem::remove(dir_ / "run.hlt");
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // To learn how the orphan ends.
    Child recorder(RecordCommand(1000, kManySteps), dir_.path());
    const pid_t program = AwaitProgram(recorder);
    WaitUpTo(600);
    kill(recorder.pid(), SIGKILL);
    recorder.Wait();
    int status = -1;
    waitpid(program, &status, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 0);

    EXPECT_EQ(status, 0);
    ExpectRightOutput(recorder.Wait().out);
    if (HasTrace()) blocks += ExpectReadableToItsEnd(dir_ / "run.hlt");
  }
  fmt::print("{} blocks recovered after {} kills\n", blocks, Rounds(4));
}

}  // namespace
}  // namespace hookline::testing
