#include "hookline/viewer/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <vector>

#include "hookline/support/argv.h"
#include "hookline/support/file.h"

namespace hookline::viewer {
namespace {

std::string Variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

// By convention, $BROWSER lists commands with colons between them, and `%s` stands for the address.
std::vector<std::vector<std::string>> Commands(const std::string& file) {
  std::vector<std::vector<std::string>> commands;
  std::istringstream list(Variable("BROWSER"));
  for (std::string line; std::getline(list, line, ':');) {
    std::vector<std::string> words;
    std::istringstream text(line);
    for (std::string word; text >> word; words.push_back(word)) {
      if (const size_t place = word.find("%s"); place != std::string::npos) {
        word.replace(place, 2, file);
      }
    }
    if (words.empty()) continue;
    if (line.find("%s") == std::string::npos) words.push_back(file);
    commands.push_back(std::move(words));
  }
  if (commands.empty()) commands.push_back({"xdg-open", file});
  return commands;
}

// In a session of its own, so that Ctrl-C spares it, and with nothing of our streams or signals.
// Returns an error number.
int Spawn(const std::vector<std::string>& command, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawnp(&pid, command.front().c_str(), &actions, &attributes,
                                 ToArgv(command).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

bool HasDisplay() { return !Variable("DISPLAY").empty() || !Variable("WAYLAND_DISPLAY").empty(); }

BrowserVisit::BrowserVisit(const std::string& url) {
  const std::string file = folder_ / "open.html";
  File::Create(file).Write(fmt::format(R"(<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={0}">
<title>Hookline</title>
<a href="{0}">Open the capture</a>
)",
                                       url));
  const auto commands = Commands(file);
  for (const std::vector<std::string>& command : commands) {
    errno = Spawn(command, pid_);
    if (errno == 0) return;
  }
  FailWithErrno("cannot start {}", commands.back().front());
}

BrowserVisit::~BrowserVisit() { waitpid(pid_, nullptr, WNOHANG); }

}  // namespace hookline::viewer
