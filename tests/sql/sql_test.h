#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "hookline/support/text.h"
#include "hookline/testing/child.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

// The output of a command that must succeed, without its last line end.
inline std::string Output(const Words& command, const std::filesystem::path& folder = ".") {
  const Outcome outcome = RunCommand(command, folder);
  if (outcome.status != 0) Fail("{} failed: {}{}", command[0], outcome.out, outcome.err);
  return std::string(Trim(outcome.out));
}

// The stock shell, without the user's settings.
inline Words Shell(Words arguments) {
  arguments.insert(arguments.begin(), {"sqlite3", "-init", "/dev/null", "-batch", "-bail"});
  return arguments;
}

}  // namespace hookline::testing
