#include <memory>

#include "commands.h"
#include "importing.h"
#include "report_output.h"

namespace hookline::cli {
namespace {

struct ReportRequest {
  std::string file;
  int64_t top = 10;
  Format format = Format::kTable;
  db::FrameRule frames;
};

int Report(const ReportRequest& request) {
  const db::Summary summary = db::Summarize(OpenCapture(request.file, request.frames), request.top);
  if (request.format == Format::kTable) {
    PrintReportText(request.file, summary);
  } else {
    PrintReportData(request.format, summary);
  }
  return 0;
}

}  // namespace

Command ReportCommand() {
  const auto request = std::make_shared<ReportRequest>();
  return {.name = "report",
          .summary = "Show frame percentiles, the slowest frames and the top functions",
          .details =
              "A trace is imported first, and the result reused while it is current.\n"
              "  hookline report run.hlt\n"
              "  hookline report run.hlt --frame-between SwapBuffers --top 20",
          .options = WithFrameOptions({{"FILE", "", kCaptureHelp, &request->file},
                                       TopOption("The length of each ranking", request->top),
                                       FormatOption(request->format)},
                                      request->frames),
          .run = [request] { return Report(*request); }};
}

}  // namespace hookline::cli
