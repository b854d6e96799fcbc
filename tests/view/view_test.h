#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "hookline/testing/child.h"
#include "hookline/testing/scripted_trace.h"
#include "http_client.h"

namespace hookline::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Words = std::vector<std::string>;

inline constexpr std::string_view kTinyPage = "<p>before</p><!--hookline:capture--><p>after</p>";

// Runs commands in the folder of a trace, run.hlt, whose frames are the calls of `tick`. Their
// `hookline` has a prefix of its own, with a tiny page, and a temporary folder of its own.
class ViewTest : public ::testing::Test {
 protected:
  ViewTest() {
    namespace fs = std::filesystem;
    for (const char* folder : {"bin", "lib", "share/hookline", "tmp"})
      fs::create_directories(prefix_ / folder);
    for (const std::string file : {"bin/hookline", "lib/hookline_http.so"}) {
      fs::copy_file(HOOKLINE_BUILD_DIR "/" + file, prefix_ / file);
    }
    prefix_.Write("share/hookline/viewer.html", kTinyPage);
  }

  [[nodiscard]] Words Command(const Words& arguments) const {
    Words command = {"env", "DISPLAY=", "WAYLAND_DISPLAY=", "TMPDIR=" + prefix_ / "tmp"};
    command.insert(command.end(), environment_.begin(), environment_.end());
    command.push_back(prefix_ / "bin/hookline");
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
  }
  [[nodiscard]] Outcome Hookline(const Words& arguments) const {
    return RunCommand(Command(arguments), dir().path());
  }

  // Returns the address.
  std::string StartView(Words arguments) {
    arguments.insert(arguments.begin(), "view");
    view_.emplace(Command(arguments), dir().path());
    view_->AwaitOutput("\n");
    const std::string out = ReadWholeFile(fmt::format("/proc/{}/fd/1", view_->pid()));
    return out.substr(0, out.size() - 1);
  }
  // Expects a clean end.
  Outcome StopView() {
    kill(view_->pid(), SIGINT);
    Outcome outcome = view_->Wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(std::filesystem::is_empty(prefix_ / "tmp"));
    return outcome;
  }

  // The `zone` names of a database, given its bytes.
  [[nodiscard]] Words NamesIn(const std::string& bytes) const {
    return Select(db::Database::Open(dir().Write("fetched.db", bytes)),
                  "SELECT DISTINCT name FROM zone ORDER BY 1");
  }
  [[nodiscard]] const ScratchDir& dir() const { return trace_.dir(); }

  ScriptedTrace trace_{format::FrameMode::kCall, "tick"};
  ScratchDir prefix_;
  Words environment_;
  std::optional<Child> view_;
};

// What lies between two texts, each at its first place.
inline std::string Between(const std::string& text, std::string_view start, std::string_view end) {
  const size_t from = text.find(start) + start.size();
  return text.substr(from, text.find(end, from) - from);
}

inline std::string ConfigIn(const std::string& html) {
  return Between(html, R"(<script type="application/json" id="hookline-config">)", "</script>");
}

}  // namespace hookline::testing
