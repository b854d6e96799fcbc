#include <memory>

#include "commands.h"
#include "hookline/db/views.h"
#include "hookline/recorder/control.h"
#include "hookline/recorder/preset.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"
#include "hookline/support/numbers.h"
#include "hookline/support/safe_text.h"
#include "importing.h"
#include "row_output.h"
#include "scope_options.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct HotRequest {
  std::string file;
  db::ViewRequest view = {.view = "hot"};
  std::optional<std::string> pid;
  std::optional<std::string> preset;
  db::FrameRule frames;
};

int Hot(const HotRequest& request) {
  if (!request.pid && !request.preset) {
    Fail("give --pid N, -o PRESET or both; `hookline profile --by hot` only lists the functions");
  }
  const db::Database database = OpenCapture(request.file, request.frames);
  if (std::vector<db::Value> row;
      request.pid && !database.Query("SELECT 1 FROM function").Next(row)) {
    Fail(
        "that program has no hooks, and a probe on a function that is called often would slow it "
        "many "
        "times over; choose from `hookline profile --by hot`, and give those to `hookline ctl`");
  }
  const db::Table table = db::View(database, request.view);
  std::vector<std::string> names;
  for (Row row; table.next(row);) names.push_back(std::get<std::string>(row.back()));
  if (names.empty()) Fail("no function that could be enabled has 2% of those samples");

  if (request.preset) File::Create(*request.preset).Write(recorder::PresetOf(names).text);
  if (request.pid) recorder::EnableFunctions(ParsePid(*request.pid), names);
  for (const std::string& name : names) Print(ForTerminal(name) + "\n");
  const std::string count = FormatCount(std::ssize(names), "function", "functions");
  if (request.pid) Tell("enabled " + count);
  if (request.preset) Tell(fmt::format("wrote {} to {}", count, *request.preset));
  return 0;
}

}  // namespace

Command HotCommand() {
  const auto request = std::make_shared<HotRequest>();
  db::ViewRequest& view = request->view;
  std::vector<Option> options = {
      {"FILE", "", kCaptureHelp, &request->file},
      {"--pid", "N", "Enable them now, in this program or recorder", &request->pid},
      {"-o,--output", "PRESET", "Save them for `record --preset`", &request->preset},
      {"--function", "SEL", "Only among these", &view.function},
      TopOption("The most functions", view.top)};
  return {.name = "hot",
          .summary = "Enable the functions that samples show to matter, and save them as a preset",
          .details =
              "They are the program's own functions with 2% of the samples or more, callees\n"
              "included, but for those that the budget muted. FILE may still be being recorded.\n"
              "  hookline hot run.hlt --pid 4242 -o hot.toml",
          .options =
              WithFrameOptions(WithScopeOptions(std::move(options), view.scope), request->frames),
          .run = [request] { return Hot(*request); }};
}

}  // namespace hookline::cli
