// Another process flips the flags of a program that was started normally.

#include <csignal>
#include <filesystem>
#include <optional>
#include <thread>

#include "program_test.h"

namespace hookline::testing {
namespace {

class Attach : public ProgramTest {
 protected:
  void SetUp() override {
    Build("a.c", R"(
      ZONE void First(void) { Work(); }
      ZONE void Second(void) { Work(); }
      int main(void) {
        for (int done = 0; printf("ready %d\n", done), fflush(stdout), getchar() != EOF; ++done) {
          for (int i = 0; i < 5000; ++i) First(), Second();
        }
      })");
    program_.emplace(Words{"./app"}, dir_.path());
    program_->AwaitOutput("ready 0");
  }

  // The trace gets its first bytes once the flags are set.
  void StartRecorder(const std::string& selector) {
    std::filesystem::remove(dir_ / "run.hlt");
    recorder_.emplace(AttachCommand() + Words{"--enable", selector}, dir_.path());
    for (int ms = 0; ms < 30'000 && !HasTrace(); ++ms) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  [[nodiscard]] bool HasTrace() const {
    std::error_code missing;
    return std::filesystem::file_size(dir_ / "run.hlt", missing) > 0 && !missing;
  }

  [[nodiscard]] Words AttachCommand() const {
    return Hookline({"record", "--pid", std::to_string(program_->pid())});
  }

  void DoRound() {
    program_->SendInput("\n");
    program_->AwaitOutput("ready " + std::to_string(++rounds_));
  }

  int StopRecorder(int signal) {
    kill(recorder_->pid(), signal);
    return recorder_->Wait().status;
  }

  std::optional<Child> program_;
  std::optional<Child> recorder_;
  int rounds_ = 0;
};
HOOKLINE_TEST_WITH_EACH_CLANG(Attach);

TEST_P(Attach, EachRecorderSeesOnlyItsOwnSelectionAndTime) {
  for (const std::string name : {"First", "Second", "First"}) {
    DoRound();
    StartRecorder(name);
    DoRound();
    EXPECT_EQ(StopRecorder(SIGINT), 0);
    EXPECT_EQ(Calls(), name + " 5000");
    EXPECT_EQ(Losses(), "");
  }
  EXPECT_EQ(program_->Wait().status, 0);
}

TEST_P(Attach, AKilledRecorderCanBeFollowedByAnother) {
  StartRecorder("First");
  StopRecorder(SIGKILL);
  DoRound();
  StartRecorder("Second");
  DoRound();
  program_->Wait();
  EXPECT_EQ(recorder_->Wait().status, 0);
  EXPECT_EQ(Calls(), "Second 5000");
}

TEST_P(Attach, RefusalsNameTheirCause) {
  StartRecorder("First");
  EXPECT_THAT(Run(AttachCommand() + Words{"-o", "other.hlt"}).err,
              HasSubstr("already being recorded"));
  EXPECT_THAT(
      Run(Hookline({"record", "-o", "other.hlt", "--pid", std::to_string(recorder_->pid())})).err,
      HasSubstr("no instrumented code"));
  EXPECT_FALSE(std::filesystem::exists(dir_ / "other.hlt"));
  DoRound();
  StopRecorder(SIGTERM);
  EXPECT_EQ(Calls(), "First 5000");
}

TEST_P(Attach, NamesComeFromADeletedProgram) {
  std::filesystem::remove(dir_ / "app");
  StartRecorder("First");
  DoRound();
  StopRecorder(SIGINT);
  EXPECT_EQ(Calls(), "First 5000");
}

}  // namespace
}  // namespace hookline::testing
