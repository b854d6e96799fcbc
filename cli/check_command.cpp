#include <memory>

#include "commands.h"
#include "hookline/db/check.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/safe_text.h"
#include "importing.h"
#include "row_output.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

struct CheckRequest {
  std::vector<std::string> files;
  std::optional<std::string> p99;
  Format format = Format::kTable;
  db::FrameRule frames;
};

std::string NameOf(db::Verdict verdict) {
  if (verdict == db::Verdict::kPass) return "pass";
  return verdict == db::Verdict::kOver ? "over" : "cannot judge";
}

void PrintVerdict(const std::string& file, const db::P99Check& check, int64_t limit_ns) {
  std::string line = fmt::format("{}: {}", ForTerminal(file), Bold(NameOf(check.verdict)));
  if (!check.reason.empty()) line += ": " + ForTerminal(check.reason);
  if (check.p99_dur) {
    line +=
        fmt::format("{}P99 is {} and the limit {}; {} of {} over it",
                    check.reason.empty() ? ": " : "\n  so far, ", FormatDuration(*check.p99_dur),
                    FormatDuration(limit_ns), FormatCount(check.frames_over),
                    FormatCount(check.frames, "frame", "frames"));
  }
  Print(line + '\n');
}

int Check(const CheckRequest& request) {
  if (!request.p99) Fail("check needs a limit, such as --p99 16.6ms");
  const int64_t limit_ns = ParseDurationNs(*request.p99, "--p99");
  std::vector<Row> rows;
  bool any_over = false;
  bool all_pass = true;
  for (const std::string& file : request.files) {
    const db::P99Check check = db::CheckP99(OpenCapture(file, request.frames), limit_ns);
    any_over = any_over || check.verdict == db::Verdict::kOver;
    all_pass = all_pass && check.verdict == db::Verdict::kPass;
    if (request.format == Format::kTable) PrintVerdict(file, check, limit_ns);
    rows.push_back({file, NameOf(check.verdict), ValueOrNull(check.p99_dur), limit_ns, check.frames,
                    check.frames_over, check.reason});
  }
  if (request.format != Format::kTable) {
    PrintRows(request.format,
              {"file", "verdict", "p99_dur", "limit_dur", "frames", "frames_over", "reason"}, rows);
  }
  if (any_over) return 1;
  return all_pass ? 0 : kErrorStatus;
}

}  // namespace

Command CheckCommand() {
  const auto request = std::make_shared<CheckRequest>();
  return {
      .name = "check",
      .summary = "Fail if the P99 frame time is over a limit",
      .details =
          "Each file is judged alone, by its exact P99. The exit status is 0 if all pass, 1 if\n"
          "any is over, and else 2: one has under 100 frames, or lost events that could change\n"
          "its verdict.\n"
          "  hookline check run.hlt --p99 16.6ms",
      .options = WithFrameOptions(
          {{"FILE", "", "Traces (.hlt) or databases (.db)", &request->files},
           {"--p99", "TIME", "The longest P99 that passes, such as 16.6ms", &request->p99},
           FormatOption(request->format)},
          request->frames),
      .run = [request] { return Check(*request); }};
}

}  // namespace hookline::cli
