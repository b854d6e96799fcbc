#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "commands.h"
#include "hookline/db/summary.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "importing.h"
#include "progress_bar.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct ImportRequest {
  std::string trace;
  std::optional<std::string> output;
  db::ImportOptions options;
};

void ImportWithProgress(const std::string& trace, const std::string& output,
                        db::ImportOptions options) {
  ProgressBar bar("importing");
  options.progress = bar.AsCallback();
  db::Import(trace, output, options);
}

int Import(const ImportRequest& request) {
  const std::string output =
      request.output.value_or(std::filesystem::path(request.trace).replace_extension(".db"));
  ImportWithProgress(request.trace, output, request.options);

  const db::Summary summary = db::Summarize(db::Database::Open(output), 0);
  Tell(fmt::format("wrote {} and {} to {} ({} kB)",
                   FormatCount(summary.capture.zones, "zone", "zones"),
                   FormatCount(summary.frames.count, "frame", "frames"), output,
                   FormatCount(static_cast<int64_t>(std::filesystem::file_size(output) / 1000))));
  if (summary.frames.count == 0 && !summary.frames.selector.empty()) {
    Tell("no frames: " + summary.frames.why_none);
  }
  for (const db::LossSummary& loss : summary.losses) {
    Tell(fmt::format("loss ({}): {}", loss.reason, loss.meaning));
  }
  return 0;
}

}  // namespace

Command ImportCommand() {
  const auto request = std::make_shared<ImportRequest>();
  return {.name = "import",
          .summary = "Turn a trace into an SQLite database",
          .details =
              "A cut or damaged trace gives everything readable, and rows in the loss table.\n"
              "The output is written whole or not at all, and replaces only a Hookline database.\n"
              "  hookline import run.hlt --frame-between SwapBuffers\n"
              "  hookline import other-tool.json.gz --frame Paint -o run.db\n"
              "  hookline import run.hlt --plain -o plain.db && sqlite3 plain.db",
          .options = WithFrameOptions(
              {{"TRACE", "", "A trace (.hlt), or Chrome trace JSON", &request->trace},
               {"-o,--output", "FILE", "The database to write (TRACE with .db for .hlt)",
                &request->output},
               {"--plain", "", "Write zone as an ordinary table: large, but any tool reads it",
                &request->options.plain}},
              request->options.frames),
          .run = [request] { return Import(*request); }};
}

}  // namespace hookline::cli
