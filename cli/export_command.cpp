#include <memory>

#include "commands.h"
#include "hookline/db/export.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "importing.h"
#include "scope_options.h"

namespace hookline::cli {
namespace {

struct ExportRequest {
  std::string file;
  std::optional<std::string> format;
  std::optional<std::string> output;
  db::Scope scope;
  db::FrameRule frames;
};

int Export(const ExportRequest& request) {
  if (!request.format) Fail("give the format with --to; see hookline export --help");
  const db::ExportFormat format = db::ExportFormatNamed(Lowercase(Trim(*request.format)));
  if (!request.output) Fail("give the file to write with -o, or -o - for standard output");
  db::Export(OpenCapture(request.file, request.frames), request.scope, format, *request.output);
  return 0;
}

}  // namespace

Command ExportCommand() {
  const auto request = std::make_shared<ExportRequest>();
  std::vector<Option> options = {
      {"FILE", "", kCaptureHelp, &request->file},
      {"--to", "FORMAT", "perfetto, callgrind, pprof, folded or csv", &request->format},
      {"-o,--output", "OUT", "The file to write, or - for standard output", &request->output}};
  return {
      .name = "export",
      .summary = "Write a capture, or a part of it, for another tool",
      .details =
          "perfetto (Chrome trace JSON) and csv have every zone; the others have the call tree.\n"
          "OUT is written whole or not at all, and compressed if it ends in .gz.\n"
          "  hookline export run.hlt --to perfetto --slowest 10 -o slow.json.gz\n"
          "  hookline export run.hlt --to folded -o - | flamegraph.pl > run.svg",
      .options =
          WithFrameOptions(WithScopeOptions(std::move(options), request->scope), request->frames),
      .run = [request] { return Export(*request); }};
}

}  // namespace hookline::cli
