#include "terminal.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "hookline/support/error.h"
#include "hookline/support/safe_text.h"

namespace hookline::cli {
namespace {

void (*redirected_tell)(const std::string&) = nullptr;

}  // namespace

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    FailWithErrno("cannot write the output");
  }
}

std::string Bold(std::string_view text) {
  const bool styled = isatty(STDOUT_FILENO) != 0 && secure_getenv("NO_COLOR") == nullptr;
  return styled ? fmt::format("\x1b[1m{}\x1b[0m", text) : std::string(text);
}

void RedirectMessages(void (*tell)(const std::string&)) { redirected_tell = tell; }

void Tell(const std::string& message) {
  if (redirected_tell != nullptr) return redirected_tell(message);
  std::fprintf(stderr, "hookline: %s\n", ForTerminal(message).c_str());
}

}  // namespace hookline::cli
