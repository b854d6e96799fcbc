#include <memory>

#include "commands.h"
#include "hookline/db/export.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "hookline/toolchain/installed.h"
#include "hookline/viewer/html_export.h"
#include "importing.h"
#include "progress_bar.h"
#include "scope_options.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct ExportRequest {
  std::string file;
  std::optional<std::string> format;
  std::optional<std::string> output;
  db::Scope scope;
  db::FrameRule frames;
  bool with_sources = false;
};

viewer::HtmlSources WriteHtml(const ExportRequest& request) {
  const db::Database database = OpenCapture(request.file, request.frames);
  ProgressBar bar("exporting");
  return viewer::ExportHtml(database,
                            {.page = toolchain::ViewerPage(),
                             .title = TitleOf(request.file),
                             .scope = request.scope,
                             .with_sources = request.with_sources,
                             .progress = bar.AsCallback()},
                            *request.output);
}

// The page is made to be passed on, so the user should know what is in it.
void TellSources(const viewer::HtmlSources& sources) {
  for (const std::string& path : sources.included) Tell("included " + path);
  for (const std::string& path : sources.left_out) Tell("left out " + path);
}

int Export(const ExportRequest& request) {
  if (!request.format) Fail("give the format with --to; see hookline export --help");
  const std::string name = Lowercase(Trim(*request.format));
  const auto format = name != "html" ? std::optional(db::ExportFormatNamed(name)) : std::nullopt;
  if (!request.output) Fail("give the file to write with -o, or -o - for standard output");
  if (format && request.with_sources) Fail("--source is only for --to html");
  if (!format && !request.scope.samples.empty())
    Fail("the page has every kind of sample; drop --samples");
  if (format) {
    db::Export(OpenCapture(request.file, request.frames), request.scope, *format, *request.output);
  } else {
    TellSources(WriteHtml(request));
  }
  return 0;
}

}  // namespace

Command ExportCommand() {
  const auto request = std::make_shared<ExportRequest>();
  std::vector<Option> options = {
      {"FILE", "", kCaptureHelp, &request->file},
      {"--to", "FORMAT", "html, perfetto, callgrind, pprof, folded or csv", &request->format},
      {"-o,--output", "OUT", "The file to write, or - for standard output", &request->output},
      {"--source", "", "With html: include the source files of what ran", &request->with_sources}};
  return {
      .name = "export",
      .summary = "Write a capture, or a part of it, for another tool",
      .details =
          "html is the viewer and the capture in one file, which opens from disk.\n"
          "perfetto (Chrome trace JSON) and csv have every zone; the others have the call tree.\n"
          "OUT is written whole or not at all, and compressed if it ends in .gz.\n"
          "  hookline export run.hlt --to html --last 300 -o run.html\n"
          "  hookline export run.hlt --to perfetto --slowest 10 -o slow.json.gz\n"
          "  hookline export run.hlt --to folded -o - | flamegraph.pl > run.svg",
      .options =
          WithFrameOptions(WithScopeOptions(std::move(options), request->scope), request->frames),
      .run = [request] { return Export(*request); }};
}

}  // namespace hookline::cli
