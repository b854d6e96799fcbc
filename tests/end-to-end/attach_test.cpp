// Another process flips the flags of a program that was started normally.

#include <filesystem>

#include "live_test.h"

namespace hookline::testing {
namespace {

class Attach : public LiveTest {
 protected:
  void SetUp() override {
    StartProgram("a.c", R"(
      ZONE void First(void) { Work(); }
      ZONE void Second(void) { Work(); }
      void Round(int n) { for (int i = 0; i < 5000; ++i) First(), Second(); })");
  }
};
HOOKLINE_TEST_WITH_EACH_CLANG(Attach);

TEST_P(Attach, EachRecorderSeesOnlyItsOwnSelectionAndTime) {
  for (const std::string name : {"First", "Second", "First"}) {
    DoRound();
    StartRecorder({"--enable", name});
    DoRound();
    EXPECT_EQ(StopRecorder().status, 0);
    EXPECT_EQ(Calls(), name + " 5000");
    EXPECT_EQ(Losses(), "");
  }
  EXPECT_EQ(program_->Wait().status, 0);
}

TEST_P(Attach, AKilledRecorderCanBeFollowedByAnother) {
  const Words limits = {"cat", "/proc/" + std::to_string(program_->pid()) + "/limits"};
  const std::string own_limits = Check(limits);
  StartRecorder({"--enable", "First"});
  StopRecorder(SIGKILL);
  DoRound();
  StartRecorder({"--enable", "First"});
  StopRecorder();
  EXPECT_EQ(Check(limits), own_limits);

  StartRecorder({"--enable", "First"});
  StopRecorder(SIGKILL);
  DoRound();
  StartRecorder({"--enable", "Second"});
  DoRound();
  program_->Wait();
  EXPECT_EQ(recorder_->Wait().status, 0);
  EXPECT_EQ(Calls(), "Second 5000");
}

TEST_P(Attach, RefusalsNameTheirCause) {
  StartRecorder({"--enable", "First"});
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

TEST_P(Attach, TheTraceCanGoToStandardOutput) {
  StartRecorder({"--enable", "First", "-o", "-"});
  DoRound();
  dir_.Write("run.hlt", StopRecorder().out);
  EXPECT_EQ(Calls(), "First 5000");
  EXPECT_EQ(Losses(), "");
}

TEST_P(Attach, NamesComeFromADeletedProgram) {
  std::filesystem::remove(dir_ / "app");
  StartRecorder({"--enable", "First"});
  DoRound();
  StopRecorder();
  EXPECT_EQ(Calls(), "First 5000");
}

}  // namespace
}  // namespace hookline::testing
