#include "launched_program.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "hookline/abi/control.h"
#include "hookline/support/argv.h"
#include "hookline/support/error.h"

namespace hookline::recorder {

LaunchedProgram::LaunchedProgram(const std::vector<std::string>& command, int32_t lobby,
                                 const StopSignals& signals)
    : signals_(signals) {
  const std::string prefix = fmt::format("{}=", abi::kLobbyVariable);
  std::vector<std::string> environment = {prefix + std::to_string(lobby)};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(prefix)) environment.emplace_back(*entry);
  }
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the exit status is thrown away.

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &signals.original_mask());
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int error = posix_spawnp(&pid_, command.front().c_str(), nullptr, &attributes,
                                 ToArgv(command).data(), ToArgv(environment).data());
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) FailWithErrno("cannot run {}", command.front());
}

bool LaunchedProgram::HasExited() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_.has_value();
}

void LaunchedProgram::Signal(int number) {
  if (!HasExited()) kill(pid_, number);
}

void LaunchedProgram::Forward(const siginfo_t& signal) {
  if (signal.si_code == SI_KERNEL) return;  // The terminal sends to the whole process group.
  // So may `kill`, and many programs take a second signal as an order to quit at once.
  for (int ms = 0; ms < 100 && !HasExited(); ++ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  Signal(signal.si_signo);
}

int LaunchedProgram::Wait() {
  constexpr int64_t kPollNs = 5'000'000;
  while (!HasExited()) {
    if (const std::optional<siginfo_t> signal = signals_.Take(kPollNs)) Forward(*signal);
  }
  return *status_;
}

}  // namespace hookline::recorder
