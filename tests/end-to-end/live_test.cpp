#include "live_test.h"

#include "hookline/support/error.h"

namespace hookline::testing {

void LiveTest::StartProgram(const std::string& name, std::string_view source,
                            const Words& options) {
  Build(name, std::string(source) + R"(
    HOOKLINE_NEVER int main(void) {
      for (int done = 0; printf("ready %d\n", done), fflush(stdout), getchar() != EOF;) Round(++done);
    })",
        options);
  program_.emplace(Words{"./app"}, dir_.path());
  program_->AwaitOutput("ready 0");
}

void LiveTest::DoRound() {
  program_->SendInput("\n");
  program_->AwaitOutput(fmt::format("ready {}\n", ++rounds_));
}

void LiveTest::StartRecorder(const Words& options) {
  recorder_.emplace(AttachCommand() + options, dir_.path());
  const Words list = Hookline({"ctl", std::to_string(recorder_->pid()), "list"});
  for (int attempt = 0; Run(list).status != 0; ++attempt) {
    if (attempt == 2000) Fail("the recorder did not start: {}", StopRecorder().err);
  }
}

Outcome LiveTest::StopRecorder(int signal) {
  kill(recorder_->pid(), signal);
  return recorder_->Wait();
}

Words LiveTest::AttachCommand() const {
  return Hookline({"record", "--pid", std::to_string(program_->pid())});
}

Words LiveTest::Ctl(const Words& arguments) const {
  return Hookline(Words{"ctl", std::to_string(program_->pid())} + arguments);
}

}  // namespace hookline::testing
