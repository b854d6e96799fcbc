#pragma once

// The interface of hookline_http.so, which speaks HTTP and knows nothing of captures.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "hookline/viewer/site.h"

namespace hookline::viewer::http {

struct Service {
  uint16_t port = 0;
  std::map<std::string, std::string> headers;  // Of every response.
  // Sees each request before its body is read.
  std::function<std::optional<Response>(const Request&)> refuse;
  std::function<Response(Request)> answer;
};

// Listens on 127.0.0.1. Its end closes every connection at once.
class Listener {
 public:
  virtual ~Listener() = default;
  [[nodiscard]] virtual uint16_t port() const = 0;
};

// The caller owns the result. Throws `Error` if the port cannot be had.
extern "C" [[gnu::visibility("default")]] Listener* hookline_listen(const Service& service);

}  // namespace hookline::viewer::http
