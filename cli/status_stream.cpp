#include "status_stream.h"

#include <fcntl.h>

#include <cstdio>

#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

int status_descriptor = -1;

void WriteStatus(const std::string& members) {
  if (status_descriptor >= 0) dprintf(status_descriptor, "{%s}\n", members.c_str());
}

}  // namespace

void OpenStatusStream(const std::string& descriptor) {
  const int number = ParseCount(descriptor, "--status-fd");
  if (number <= 2) Fail("--status-fd: the standard streams belong to the program");
  if (fcntl(number, F_SETFD, FD_CLOEXEC) != 0) FailWithErrno("--status-fd {}", number);
  status_descriptor = number;
  RedirectMessages(
      [](const std::string& message) { WriteStatus("\"message\": " + ForJson(message)); });
}

void TellBegun() { WriteStatus(R"("begun": true)"); }

void TellExitStatus(int status) { WriteStatus(fmt::format(R"("exit_status": {})", status)); }

}  // namespace hookline::cli
