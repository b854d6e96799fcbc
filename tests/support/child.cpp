#include "hookline/testing/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "hookline/support/argv.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::testing {

Child::Child(const std::vector<std::string>& command, const std::filesystem::path& directory) {
  std::array<int, 2> input{};
  if (pipe2(input.data(), O_CLOEXEC) != 0) FailWithErrno("cannot create a pipe");
  input_ = input[1];
  const File out = File::Create(streams_ / "out");
  const File err = File::Create(streams_ / "err");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  // A shell that starts the tests in the background leaves SIGINT ignored.
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  const std::vector<char*> argv = ToArgv(command);
  const int error = posix_spawnp(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(input[0]);
  errno = error;
  if (error != 0) FailWithErrno("cannot run {}", command.front());
}

Child::~Child() {
  close(input_);
  if (ended_) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Child::AwaitOutput(std::string_view text) const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (ReadWholeFile(streams_ / "out").find(text) == std::string::npos) {
    if (std::chrono::steady_clock::now() > deadline) {
      Fail("the child never printed '{}': {}", text, ReadWholeFile(streams_ / "err"));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Child::SendInput(std::string_view text) const {
  if (write(input_, text.data(), text.size()) < 0) FailWithErrno("cannot write to the child");
}

Outcome Child::Wait() {
  close(std::exchange(input_, -1));
  return WaitWithInputOpen();
}

Outcome Child::WaitWithInputOpen() {
  int status = 0;
  waitpid(pid_, &status, 0);
  ended_ = true;
  return {.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
          .out = ReadWholeFile(streams_ / "out"),
          .err = ReadWholeFile(streams_ / "err")};
}

Outcome RunCommand(const std::vector<std::string>& command,
                   const std::filesystem::path& directory) {
  return Child(command, directory).Wait();
}

}  // namespace hookline::testing
