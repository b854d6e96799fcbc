#include "access.h"

#include <unistd.h>

#include <array>
#include <string_view>

#include "hookline/support/error.h"
#include "hookline/support/text.h"

namespace hookline::viewer {
namespace {

// Any port, since `ssh -L` may forward from another. Any other name could be a site that has
// pointed its DNS here.
bool IsLoopback(std::string_view host) {
  if (const size_t colon = host.find_last_not_of("0123456789");
      colon != std::string_view::npos && host[colon] == ':') {
    host = host.substr(0, colon);
  }
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

// Its time does not tell how much of a guess was right.
bool StartsWithSecret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  volatile int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference = difference | (text[i] ^ secret[i]);
  return difference == 0;
}

}  // namespace

Access::Access() {
  std::array<uint64_t, 2> random{};
  if (getentropy(random.data(), sizeof random) != 0) FailWithErrno("cannot make a token");
  prefix_ = fmt::format("/{:016x}{:016x}/", random[0], random[1]);
}

std::optional<Response> Access::Refuse(const Request& request) const {
  const std::string host = Lowercase(request.Header("host").value_or(""));
  if (!IsLoopback(host)) {
    return Refusal(403,
                   "Hookline answers only at 127.0.0.1 or localhost; from elsewhere, use ssh -L");
  }
  if (const auto origin = request.Header("origin"); origin && *origin != "http://" + host) {
    return Refusal(403, "Hookline answers only its own page");
  }
  if (!StartsWithSecret(request.path, prefix_)) {
    return Refusal(403,
                   "open the whole address that `hookline view` printed; each run has its own");
  }
  return std::nullopt;
}

}  // namespace hookline::viewer
