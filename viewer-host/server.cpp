#include "hookline/viewer/server.h"

#include <dlfcn.h>

#include <utility>

#include "access.h"
#include "hookline/support/error.h"
#include "http/listener.h"
#include "page.h"

namespace hookline::viewer {
namespace {

// The module stays loaded, as OpenSSL requires.
auto LoadListen(const std::filesystem::path& module) {
  void* const handle = dlopen(module.c_str(), RTLD_LAZY);
  void* const symbol = handle != nullptr ? dlsym(handle, "hookline_listen") : nullptr;
  if (symbol == nullptr) Fail("cannot load the HTTP server: {}", dlerror());
  return reinterpret_cast<decltype(&http::hookline_listen)>(symbol);
}

Response Answer(Site& site, const Request& request) {
  try {
    std::optional<Response> response = site.Answer(request);
    return response ? std::move(*response) : Refusal(404, "there is nothing at this address");
  } catch (const std::exception& error) {
    return Refusal(500, error.what());
  }
}

}  // namespace

Server::Server(Site& site, const ServerOptions& options) {
  const Page page(options.page);
  const Response html = {.type = "text/html; charset=utf-8",
                         .content = ContentOf(page.StartWith(site.Config()) + page.end)};
  const Access access;
  const auto answer = [&site, html, skipped = access.prefix().size()](Request request) {
    request.path.erase(0, skipped);
    if (request.method == "HEAD") request.method = "GET";  // The listener leaves out the content.
    return request.method == "GET" && request.path.empty() ? html : Answer(site, request);
  };
  listener_.reset(LoadListen(options.http_module)(
      {.port = options.port,
       .headers = {{"Cache-Control", "no-store"},
                   {"Cross-Origin-Resource-Policy", "same-origin"},
                   {"Referrer-Policy", "no-referrer"},
                   {"X-Content-Type-Options", "nosniff"}},
       .refuse = [access](const Request& request) { return access.Refuse(request); },
       .answer = answer}));
  url_ = fmt::format("http://127.0.0.1:{}{}", listener_->port(), access.prefix());
}

Server::~Server() = default;

}  // namespace hookline::viewer
