#include <cstdio>
#include <memory>

#include "commands.h"
#include "hookline/recorder/stop_signals.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "hookline/toolchain/installed.h"
#include "hookline/viewer/browser.h"
#include "hookline/viewer/capture_site.h"
#include "hookline/viewer/live_site.h"
#include "hookline/viewer/server.h"
#include "importing.h"
#include "recording.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct ViewRequest {
  std::vector<std::string> files;
  db::FrameRule frames;
  std::optional<std::string> pid;
  recorder::Options recording;
  std::string recording_option;  // One that was given.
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
  const viewer::Server server(site, {.page = toolchain::ViewerPage(),
                                     .http_module = toolchain::HttpModule(),
                                     .port = request.port});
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

void ViewProgram(ViewRequest& request) {
  const std::string output = request.recording.output;
  if (output == "-") Fail("standard output is for the address; give -o a file");
  CompleteOptions(request.recording, request.frames);
  const recorder::StopSignals signals;
  const auto site = viewer::LiveSite::Attach(request.recording, ParsePid(*request.pid));
  ServeUntilStopped(*site, request, signals);
  const recorder::Totals totals = site->Detach();
  if (!output.empty()) TellTotals(totals, output);
}

int View(ViewRequest& request) {
  if (request.pid.has_value() != request.files.empty()) Fail("view takes either FILE or --pid N");
  if (!request.pid && !request.recording_option.empty())
    Fail("{} needs --pid", request.recording_option);
  request.pid ? ViewProgram(request) : ViewFiles(request);
  return 0;
}

// Each also notes that it was given, since a file has no use for any of them.
std::vector<Option> RecordingOptions(ViewRequest& request) {
  std::vector<Option> options = WithRecorderOptions(
      {{"-o,--output", "FILE", "With --pid: on leaving, save what is kept as a trace",
        [&request](const std::string& path) { request.recording.output = path; }}},
      request.recording);
  for (Option& option : options) {
    option.target = [&request, name = option.names.substr(0, option.names.find(',')),
                     take = std::get<std::function<void(std::string)>>(option.target)](
                        const std::string& text) {
      request.recording_option = name;
      take(text);
    };
  }
  return options;
}

}  // namespace

Command ViewCommand() {
  const auto request = std::make_shared<ViewRequest>();
  std::vector<Option> options = {
      {"FILE", "", fmt::format("{}, and perhaps another to compare it with", kCaptureHelp),
       &request->files, /*optional=*/true},
      {"--port", "N", "Listen on this port of 127.0.0.1, not on any that is free",
       [&port = request->port](const std::string& text) { port = ParsePort(text); }},
      {"--no-browser", "", "Only print the address", &request->no_browser},
      {"--pid", "N", "Watch a running program, and leave it running", &request->pid}};
  std::ranges::move(RecordingOptions(*request), std::back_inserter(options));
  return {.name = "view",
          .summary = "Show a capture in the browser: FILE, or live with --pid N",
          .details =
              "It prints an address, which holds a secret, and serves it until Ctrl-C.\n"
              "With --pid it shows about the last 10 s, and selects functions as `record` does.\n"
              "  hookline view run.hlt\n"
              "  hookline view before.hlt after.hlt\n"
              "  hookline view --pid $(pidof game) --frame Game::Tick",
          .options = WithFrameOptions(std::move(options), request->frames),
          .run = [request] { return View(*request); }};
}

}  // namespace hookline::cli
