#pragma once

#include <csignal>
#include <optional>

#include "program_test.h"

namespace hookline::testing {

// A program that does one round of work for each line of input, and a recorder attached to it.
class LiveTest : public ProgramTest {
 protected:
  // `source` defines `void Round(int number)`; the first is number 1.
  void StartProgram(const std::string& name, std::string_view source, const Words& options = {});
  void DoRound();

  // Returns once the flags are set.
  void StartRecorder(const Words& options);
  Outcome StopRecorder(int signal = SIGINT);

  [[nodiscard]] Words AttachCommand() const;
  [[nodiscard]] Words Ctl(const Words& arguments) const;

  std::optional<Child> program_;
  std::optional<Child> recorder_;
  int rounds_ = 0;
};

}  // namespace hookline::testing
