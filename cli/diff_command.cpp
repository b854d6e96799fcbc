#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "commands.h"
#include "hookline/db/diff.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"
#include "importing.h"
#include "row_output.h"
#include "subject_options.h"
#include "terminal.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

struct DiffRequest {
  std::string before;
  std::string after;
  db::Subject subject;
  double from_percent = 0;
  int64_t top = 15;
  Format format = Format::kTable;
  db::FrameRule frames;
};

std::string Growth(const core::BeforeAfter& figure) {
  if (figure.before <= 0) return "new";
  const double ratio = figure.after / figure.before;
  return ratio >= 10 ? "×" + FormatCount(std::llround(ratio))
                     : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

void PrintFunctions(std::string_view heading, const std::vector<core::FunctionChange>& changes) {
  if (changes.empty()) return;
  Print(fmt::format("\n{}\n", Bold(heading)));
  TextTable table({{"change"},
                   {""},
                   {"before"},
                   {"after"},
                   {"with callees"},
                   {"calls"},
                   {"function", Align::kLeft}},
                  "  ");
  BriefNames brief;
  for (const core::FunctionChange& change : changes) {
    const std::string calls_before = FormatMean(change.calls.before);
    const std::string calls_after = FormatMean(change.calls.after);
    table.Add({FormatChange(change.self_dur.change()), Growth(change.self_dur),
               FormatDuration(Rounded(change.self_dur.before)),
               FormatDuration(Rounded(change.self_dur.after)),
               FormatChange(change.total_dur.change()),
               calls_before == calls_after ? calls_after
                                           : fmt::format("{} → {}", calls_before, calls_after),
               change.includes.empty()
                   ? brief(change.name)
                   : fmt::format("{} (now with {})", brief(change.name), brief(change.includes))});
  }
  table.Flush();
}

void PrintForPeople(const db::Difference& difference) {
  TextTable table({{"", Align::kLeft}, {"before"}, {"after"}, {"change"}, {""}}, "  ");
  table.Add(
      {"frames", FormatCount(difference.frames_before), FormatCount(difference.frames_after)});
  for (const auto& [percent, before, after] : difference.percentiles) {
    const core::BeforeAfter dur = {static_cast<double>(before), static_cast<double>(after)};
    table.Add({FormatPercentile(percent), FormatDuration(before), FormatDuration(after),
               FormatChange(dur.change()), Growth(dur)});
  }
  table.Flush();
  PrintFunctions(
      difference.percentiles.empty() ? "Self time in the whole capture" : "Self time in a frame",
      difference.functions);
  PrintFunctions("Self time on other threads, for each frame", difference.other_threads);
  PrintFunctions("Self time on the GPU, for each frame", difference.gpu_queues);
  if (difference.gpu_before.frames() != 0 && difference.gpu_after.frames() != 0) {
    Print(fmt::format("\n  before  {}\n  after   {}\n", difference.gpu_before.Describe(),
                      difference.gpu_after.Describe()));
  }
  if (difference.folded_functions == 0) return;
  Print(fmt::format("\n{} not on throughout both, so callers have that time.\n",
                    FormatCount(difference.folded_functions, "function was", "functions were")));
}

int Diff(const DiffRequest& request) {
  db::Difference difference =
      db::Diff(OpenCapture(request.before, request.frames),
               OpenCapture(request.after, request.frames), request.subject, request.from_percent);
  for (auto* changes : {&difference.functions, &difference.other_threads, &difference.gpu_queues}) {
    changes->resize(std::min(changes->size(), static_cast<size_t>(request.top)));
  }
  request.format == Format::kTable ? PrintForPeople(difference)
                                   : PrintRows(request.format, db::SectionOf(difference));
  return 0;
}

}  // namespace

Command DiffCommand() {
  const auto shared = std::make_shared<DiffRequest>();
  DiffRequest* request = shared.get();
  return {.name = "diff",
          .summary = "Compare two captures: frame percentiles, and functions matched by name",
          .details =
              "  hookline diff old.hlt new.hlt\n"
              "  hookline diff old.hlt new.hlt --percentile 99",
          .options = WithSubjectOptions(
              {{"BEFORE", "", kCaptureHelp, &request->before},
               {"AFTER", "", "Another, perhaps of another build", &request->after},
               {"--percentile", "P", "Compare functions only in the frames from this percentile up",
                [request](const std::string& text) {
                  request->from_percent = ParsePercentile(text, "--percentile");
                }},
               TopOption("The most functions", request->top),
               FormatOption(request->format)},
              request->subject, request->frames),
          .run = [shared] { return Diff(*shared); }};
}

}  // namespace hookline::cli
