#include "program_test.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::testing {
namespace {

constexpr std::string_view kPrelude = R"(
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <errno.h>
#include <hookline.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define ZONE HOOKLINE_ALWAYS
#define Work() __asm__ volatile("" ::: "memory")
#line 1
)";

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

ProgramTest::ProgramTest() { setenv("XDG_CACHE_HOME", (dir_ / "cache").c_str(), 1); }

void ProgramTest::WriteSource(const std::string& name, std::string_view source) const {
  dir_.Write(name, std::string(kPrelude).append(source).append("\n"));
}

void ProgramTest::Build(const std::string& name, std::string_view source, const Words& options) {
  WriteSource(name, source);
  Clang(Words{"-O2", "-Werror", name, "-o", "app"} + options, name.ends_with(".cpp"));
}

std::string ProgramTest::Compiler(bool cxx) const {
  return fmt::format("clang{}-{}", cxx ? "++" : "", GetParam());
}

std::string ProgramTest::Flag() {
  return std::string(Trim(Check(Hookline(Words{"flags"} + flag_options_))));
}

void ProgramTest::Clang(const Words& arguments, bool cxx) {
  const Outcome outcome = Run(Words{Compiler(cxx), Flag()} + arguments);
  if (outcome.status != 0 || !outcome.err.empty()) Fail("Clang said: {}", outcome.err);
}

Outcome ProgramTest::Run(const Words& command) const { return RunCommand(command, dir_.path()); }

Words ProgramTest::Hookline(const Words& arguments) {
  Words command = Words{HOOKLINE_BUILD_DIR "/bin/hookline"} + arguments;
  if (!arguments.empty() && arguments.front() == "record") {
    command.insert(command.begin() + 2,
                   {"--sample-rate", "off", "--scheduler", "off", "--usage", "off"});
  }
  return command;
}

std::string ProgramTest::Check(const Words& command) const {
  const Outcome outcome = Run(command);
  if (outcome.status != 0) Fail("{} exited with {}: {}", command[0], outcome.status, outcome.err);
  return outcome.out;
}

std::string ProgramTest::Record(const Words& options, const Words& command) const {
  const Words selection = options.empty() ? Words{"--enable", "*"} : options;
  return Check(Hookline(Words{"record"} + selection + Words{"--"} + command));
}

std::string ProgramTest::Query(const std::string& sql) const {
  std::istringstream lines(Check(Hookline({"query", "run.hlt", sql, "--format", "csv"})));
  std::string rows;
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);) {
    std::ranges::replace(line, ',', ' ');
    rows.append(rows.empty() ? "" : "; ").append(Trim(line));
  }
  return rows;
}

std::string ProgramTest::Tree() const {
  std::istringstream rows(
      Query("SELECT thread_id, depth, name || iif(unfinished, '!', '') || ' ' FROM zone "
            "ORDER BY thread_id, id"));
  std::string tree;
  int last_thread = -1;
  int last_depth = 0;
  for (std::string row; std::getline(rows, row, ';');) {
    std::erase(row, '"');
    int thread = 0;
    int depth = 0;
    std::string name;
    std::istringstream(row) >> thread >> depth >> name;
    tree.append(std::max(0, last_depth - depth), ')');
    if (!tree.empty()) tree += thread != last_thread ? " | " : depth > last_depth ? "(" : " ";
    tree += name;
    last_thread = thread;
    last_depth = depth;
  }
  return tree.append(last_depth, ')');
}

std::string ProgramTest::Calls(const std::string& condition) const {
  return Query(fmt::format(
      "SELECT name, calls FROM function_stats WHERE calls > 0 AND {} ORDER BY name", condition));
}

std::string ProgramTest::Losses() const {
  return Query("SELECT DISTINCT reason FROM loss WHERE reason != 'stall'");
}

}  // namespace hookline::testing
