#include <fmt/ranges.h>

#include <cmath>
#include <memory>

#include "commands.h"
#include "hookline/db/why.h"
#include "hookline/support/brief_name.h"
#include "hookline/support/duration.h"
#include "hookline/support/numbers.h"
#include "importing.h"
#include "row_output.h"
#include "scope_options.h"
#include "subject_options.h"
#include "terminal.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

struct WhyRequest {
  std::string file;
  db::WhyQuestion question;
  int64_t top = 5;
  Format format = Format::kTable;
  db::FrameRule frames;
};

std::string Describe(const db::FrameGroup& group, std::string_view kind, std::string_view noun) {
  return fmt::format(
      "{} {} {}{}{}: {}{}{}", FormatCount(group.frames), kind, noun, group.frames == 1 ? "" : "s",
      group.examined < group.frames ? fmt::format(" ({} examined)", group.examined) : "",
      FormatDuration(std::llround(group.mean_dur)), group.frames == 1 ? "" : " on average",
      group.gpu.frames() != 0 ? "; " + group.gpu.Describe() : "");
}

void PrintForPeople(const WhyRequest& request, const db::Explanation& why) {
  const std::string noun = request.question.subject.function.empty() ? "frame" : "call";
  Print(fmt::format(
      "{}{}\n{}\n\n",
      Bold(Describe(why.slow, request.question.frame_ids.empty() ? "slow" : "chosen", noun)),
      why.slowest_ids.empty()
          ? ""
          : fmt::format("  (--frame-id {}{})", fmt::join(why.slowest_ids, ","),
                        std::ssize(why.slowest_ids) < why.slow.frames ? " are the slowest" : ""),
      Describe(why.typical, "typical", noun)));
  if (why.extra_dur() <= 0) return Print("That is no slower than usual.\n");
  TextTable table({{"extra"}, {"share"}, {"cause", Align::kLeft}}, "  ");
  for (const db::Cause& cause : why.LeadingCauses()) {
    table.Add({FormatChange(cause.extra_dur), fmt::format("{:.0f}%", 100 * why.ShareOf(cause)),
               cause.path.empty() ? cause.Function() : BriefPath(cause.path)});
    table.Add({"", "", "  " + cause.Detail()});
  }
  table.Flush();
  if (!why.causes.empty() && why.causes.front().kind == db::Cause::Kind::kRunnable)
    Print("\nThe machine was busy. --clock quiet finds the frames that are slow by themselves.\n");
  if (why.folded_functions == 0) return;
  Print(fmt::format("\n{} not on throughout, so callers have that time.\n",
                    FormatCount(why.folded_functions, "function was", "functions were")));
}

int Why(const WhyRequest& request) {
  db::Explanation why = db::Why(OpenCapture(request.file, request.frames), request.question);
  why.causes.resize(std::min(why.causes.size(), static_cast<size_t>(request.top)));
  if (request.format == Format::kTable) {
    PrintForPeople(request, why);
    return 0;
  }
  PrintRows(request.format, db::SectionOf(why));
  return 0;
}

}  // namespace

Command WhyCommand() {
  const auto request = std::make_shared<WhyRequest>();
  db::WhyQuestion& question = request->question;
  return {.name = "why",
          .summary = "Rank what makes the slowest frames slower than typical ones",
          .details =
              "  hookline why run.hlt\n"
              "  hookline why run.hlt --frame-id 300\n"
              "  hookline why run.hlt --function HandleRequest --percentile 99.9",
          .options = WithSubjectOptions(
              {{"FILE", "", kCaptureHelp, &request->file},
               FrameIdOption(question.frame_ids),
               {"--percentile", "P", "Or else the frames above this percentile (99)",
                [&question](const std::string& text) {
                  question.percentile = ParsePercentile(text, "--percentile");
                }},
               TopOption("The most causes", request->top),
               FormatOption(request->format)},
              question.subject, request->frames),
          .run = [request] { return Why(*request); }};
}

}  // namespace hookline::cli
