#pragma once

#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

#include "hookline/testing/child.h"
#include "hookline/testing/scripted_trace.h"

namespace hookline::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

// Runs commands in the folder of a trace, run.hlt, whose frames are the calls of `tick`.
class ExportTest : public ::testing::Test {
 protected:
  // Two frames, with recursion in the second, and a job on another thread.
  void RecordGame() {
    trace_.Block(1,
                 "1000 main{ 1100 tick{ 1200 draw{ 1500 } 1600 } "
                 "2000 tick{ 2100 walk{ 2200 walk{ 2300 draw{ 2350 } 2400 } 2800 } 3000 } 4000 }");
    trace_.Block(2, "1300 draw{ 2070 }");
    trace_.End();
  }

  Outcome Hookline(Words words) const {
    words.insert(words.begin(), HOOKLINE_BUILD_DIR "/bin/hookline");
    return RunCommand(words, trace_.dir().path());
  }

  // Expects success and no complaint. Gives the lines of output, with runs of spaces as one.
  Words Lines(const Words& command) const {
    const auto [status, out, err] = RunCommand(command, trace_.dir().path());
    EXPECT_EQ(status, 0) << command[0];
    EXPECT_EQ(err, "") << command[0];
    Words lines;
    std::istringstream text(out);
    for (std::string line; std::getline(text >> std::ws, line); lines.push_back(line)) {
      const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
      line.erase(std::ranges::unique(line, both_spaces).begin(), line.end());
    }
    return lines;
  }

  // Exports run.hlt to `out`, and gives what that holds.
  std::string Export(const std::string& format, Words options = {}) const {
    options.insert(options.begin(), {"export", "run.hlt", "--to", format, "-o", "out"});
    const Outcome outcome = Hookline(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return ReadWholeFile(trace_.dir() / "out");
  }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
};

}  // namespace hookline::testing
