#include <cstdio>
#include <memory>

#include "commands.h"
#include "hookline/recorder/stop_signals.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/viewer/browser.h"
#include "hookline/viewer/capture_site.h"
#include "hookline/viewer/server.h"
#include "importing.h"
#include "text_table.h"
#include "viewer_files.h"

namespace hookline::cli {
namespace {

struct ViewRequest {
  std::vector<std::string> files;
  db::FrameRule frames;
  uint16_t port = 0;
  bool no_browser = false;
};

uint16_t ParsePort(const std::string& text) {
  const std::optional<int32_t> port = text == "0" ? 0 : ParseCount(text);
  if (!port || *port > UINT16_MAX) Fail("--port: '{}' is not a port, from 1 to 65535", text);
  return *port;
}

void ServeUntilStopped(viewer::Site& site, const ViewRequest& request,
                       const recorder::StopSignals& signals) {
  const viewer::Server server(
      site, {.page = ViewerPage(), .http_module = HttpModule(), .port = request.port});
  Print(server.url() + "\n");
  if (std::fflush(stdout) != 0) FailWithErrno("cannot write the address");
  std::optional<viewer::BrowserVisit> visit;
  try {
    if (!request.no_browser && viewer::HasDisplay()) visit.emplace(server.url());
  } catch (const Error& error) {
    Tell(error.what());
  }
  Tell(visit ? "opening that address in your browser; Ctrl-C stops"
             : "open that address in a browser; Ctrl-C stops");
  constexpr int64_t kWaitNs = 999'000'000;
  while (!signals.Take(kWaitNs)) {
  }
}

void ViewFiles(const ViewRequest& request) {
  if (request.files.size() > 2) Fail("view takes one capture, or two to compare");
  // An import that is interrupted cleans up, and then passes the signal on.
  std::signal(SIGINT, [](int) { std::_Exit(0); });
  const auto open = [&](const std::string& path) {
    return viewer::TitledCapture{TitleOf(path), OpenCapture(path, request.frames)};
  };
  viewer::TitledCapture capture = open(request.files[0]);
  std::optional<viewer::TitledCapture> other;
  if (request.files.size() == 2) {
    other.emplace(open(request.files[1]));
    if (other->title == capture.title) {
      capture.title = request.files[0];
      other->title = request.files[1];
    }
  }
  const recorder::StopSignals signals;
  ServeUntilStopped(*viewer::CaptureSite(std::move(capture), std::move(other)), request, signals);
}

int View(ViewRequest& request) {
  if (request.files.empty()) Fail("view takes FILE");
  ViewFiles(request);
  return 0;
}

}  // namespace

Command ViewCommand() {
  const auto request = std::make_shared<ViewRequest>();
  std::vector<Option> options = {
      {"FILE", "", fmt::format("{}, and perhaps another to compare it with", kCaptureHelp),
       &request->files, /*optional=*/true},
      {"--port", "N", "Listen on this port of 127.0.0.1, not on any that is free",
       [&port = request->port](const std::string& text) { port = ParsePort(text); }},
      {"--no-browser", "", "Only print the address", &request->no_browser}};
  return {.name = "view",
          .summary = "Show a capture in the browser",
          .details =
              "It prints an address, which holds a secret, and serves it until Ctrl-C.\n"
              "  hookline view run.hlt\n"
              "  hookline view before.hlt after.hlt",
          .options = WithFrameOptions(std::move(options), request->frames),
          .run = [request] { return View(*request); }};
}

}  // namespace hookline::cli
