#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "hookline/viewer/site.h"

namespace hookline::viewer {

namespace http {
class Listener;
}

struct ServerOptions {
  std::filesystem::path page;         // viewer.html.
  std::filesystem::path http_module;  // hookline_http.so.
  uint16_t port = 0;                  // 0 for any that is free.
};

// Serves the page and a site on 127.0.0.1, from threads of its own, for as long as it lives.
// docs/architecture.md describes the interface.
class Server {
 public:
  // `site` must outlive it.
  Server(Site& site, const ServerOptions& options);
  ~Server();

  // Whoever knows it can use the site.
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::unique_ptr<http::Listener> listener_;
  std::string url_;
};

}  // namespace hookline::viewer
