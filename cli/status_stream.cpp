#include "status_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

int status_descriptor = -1;

void WriteStatus(const std::string& members) {
  if (status_descriptor >= 0) dprintf(status_descriptor, "{%s}\n", members.c_str());
}

// PR_SET_PDEATHSIG would fire when the thread that started this process ends.
void StopWithParent() {
  pollfd parent = {.fd = static_cast<int>(syscall(SYS_pidfd_open, getppid(), 0)), .events = POLLIN};
  if (parent.fd < 0) return;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);  // The thread must take none of the recorder's.
  std::thread([parent]() mutable {
    if (TEMP_FAILURE_RETRY(poll(&parent, 1, -1)) == 1) kill(getpid(), SIGTERM);
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

void OpenStatusStream(const std::string& descriptor) {
  const int number = ParseCount(descriptor, "--status-fd");
  if (number <= 2) Fail("--status-fd: the standard streams belong to the program");
  if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) FailWithErrno("--status-fd {}", number);
  status_descriptor = number;
  StopWithParent();
  RedirectMessages(
      [](const std::string& message) { WriteStatus("\"message\": " + ForJson(message)); });
}

void TellBegun() { WriteStatus(R"("begun": true)"); }

void TellExitStatus(int status) { WriteStatus(fmt::format(R"("exit_status": {})", status)); }

}  // namespace hookline::cli
