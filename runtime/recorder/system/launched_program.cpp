#include "system/launched_program.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <thread>

#include "hookline/abi/control.h"
#include "hookline/support/argv.h"
#include "hookline/support/error.h"
#include "memory/heap_preload.h"
#include "system/account.h"
#include "system/afterwait.h"
#include "system/executable.h"

namespace hookline::recorder {
namespace {

// This process's, but for the variables that `changes` sets.
std::vector<std::string> EnvironmentWith(const std::vector<std::string>& changes) {
  std::vector<std::string> environment = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view prefix = text.substr(0, text.find('=') + 1);
    const auto replaces = [&](const std::string& change) { return change.starts_with(prefix); };
    if (prefix.empty() || std::ranges::none_of(changes, replaces)) environment.emplace_back(text);
  }
  return environment;
}

}  // namespace

LaunchedProgram::LaunchedProgram(const std::vector<std::string>& command, const Options& options,
                                 Recorder& recorder, const StopSignals& signals)
    : signals_(signals) {
  const int32_t lobby = recorder.lobby_id();
  const std::optional<Account> account =
      options.runs_as_root ? std::nullopt : Account::OfSudoUser();
  std::vector<std::string> changes = account ? account->environment : std::vector<std::string>();
  changes.insert(changes.end(), options.environment.begin(), options.environment.end());
  if (options.heap_library) changes.push_back(PreloadSetting(*options.heap_library));
  changes.push_back(fmt::format("{}={}", abi::kLobbyVariable, lobby));
  const std::vector<std::string> environment = EnvironmentWith(changes);
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the exit status is thrown away.

  const std::string path = FindExecutable(command.front());
  recorder.Foresee({path, command, environment, account});
  const std::vector<char*> argv = ToArgv(command);
  const std::vector<char*> envp = ToArgv(environment);

  // The child waits on this until it is marked, and then tells through it why it could not start.
  std::array<int, 2> line{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line.data()) != 0) {
    FailWithErrno("cannot run {}", command.front());
  }
  const auto [ours, theirs] = line;
  pid_ = fork();
  int error = pid_ < 0 ? errno : 0;
  if (pid_ == 0) {
    close(ours);
    TEMP_FAILURE_RETRY(read(theirs, &error, 1));
    pthread_sigmask(SIG_SETMASK, &signals.original_mask(), nullptr);
    if (!account || account->Become()) execve(path.c_str(), argv.data(), envp.data());
    error = errno;
    _exit(write(theirs, &error, sizeof error) > 0 ? 127 : 126);
  }
  close(theirs);
  if (pid_ > 0) {
    descendants_ = std::make_unique<Descendants>(pid_, lobby);
    recorder.Expect(pid_, account ? account->user : geteuid());
  }
  shutdown(ours, SHUT_WR);
  if (TEMP_FAILURE_RETRY(read(ours, &error, sizeof error)) > 0) waitpid(pid_, nullptr, 0);
  close(ours);
  if (error != 0) FailToExecute(path, error);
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

void LaunchedProgram::SignalAll(int number) {
  std::set<pid_t> signalled = {pid_};
  const auto signal_once = [&](const ProcessStatus& process) {
    if (signalled.insert(process.pid).second) kill(process.pid, number);
  };
  std::vector<ProcessStatus> living = descendants_->List();
  Signal(number);  // First, so that a script does not answer a child's end by starting the next.
  std::ranges::for_each(living, signal_once);

  // Some were born between the listing and their parent's signal. But while a parent lives, a new
  // child is its own affair, and may be its way of cleaning up.
  for (Afterwait afterwait;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const size_t signalled_before = signalled.size();
    living = descendants_->List();
    for (const ProcessStatus& process : living) {
      if (std::ranges::count(living, process.parent, &ProcessStatus::pid) == 0)
        signal_once(process);
    }
    if (afterwait.IsOver(living, /*expect_more=*/signalled.size() != signalled_before)) return;
  }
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
