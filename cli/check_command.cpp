#include <memory>

#include "check_output.h"
#include "commands.h"
#include "hookline/db/check.h"
#include "hookline/db/results.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "progress_bar.h"
#include "subject_options.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

struct CheckRequest {
  std::vector<std::string> files;
  std::vector<std::vector<std::string>> baselines;  // The words after each `--baseline`.
  db::CheckFlags flags;
  std::optional<std::string> config;
  std::optional<std::string> saved_baseline;
  Format format = Format::kTable;
  db::FrameRule frames;
};

// `--baseline` takes every file after it, so that none of a glob's can pass for a new run.
void FindRuns(CheckRequest& request) {
  if (!request.files.empty()) return;
  if (request.baselines.empty()) Fail("FILE is required; see hookline check --help");
  std::vector<std::string>& words = request.baselines.front();
  if (request.baselines.size() != 1 || words.size() != 2) {
    Fail(
        "--baseline takes every file after it, so give the runs to check first: hookline check "
        "new-?.hlt --baseline old-?.hlt");
  }
  request.files = {words.back()};
  words.pop_back();
}

std::vector<db::Finding> JudgeOrSave(const CheckRequest& request) {
  db::CheckFlags flags = request.flags;
  for (const std::vector<std::string>& words : request.baselines)
    flags.baselines.insert(flags.baselines.end(), words.begin(), words.end());
  flags.config = request.config;
  flags.saves_baseline = request.saved_baseline.has_value();
  const db::CheckPlan plan = db::PlanCheck(flags);
  const std::vector<std::filesystem::path> files(request.files.begin(), request.files.end());
  ProgressBar bar("importing");
  const db::ImportOptions options = {.frames = request.frames, .progress = bar.AsCallback()};
  if (!request.saved_baseline) return db::Check(files, plan, options);
  db::SaveBaseline(files, plan.rules, *request.saved_baseline, options);
  return {};
}

int Check(CheckRequest& request) {
  FindRuns(request);
  if (request.saved_baseline &&
      (!request.baselines.empty() || !request.flags.other_limits_ns.empty() ||
       request.flags.limit_ns)) {
    Fail("--save-baseline judges nothing; check first, and save in a second command");
  }
  const std::vector<db::Finding> findings = JudgeOrSave(request);
  if (request.saved_baseline) {
    Tell(fmt::format("wrote {} to {}", FormatCount(std::ssize(request.files), "run", "runs"),
                     *request.saved_baseline));
    return 0;
  }
  PrintFindings(request.format, findings);
  return db::ExitStatusOf(findings);
}

}  // namespace

Command CheckCommand() {
  const auto shared = std::make_shared<CheckRequest>();
  CheckRequest* request = shared.get();
  db::CheckFlags& flags = request->flags;
  const auto limit_on = [request](const std::string& name, double percentile) -> Option {
    return {name, "TIME", fmt::format("The longest {} that passes", FormatPercentile(percentile)),
            [=](const std::string& text) {
              request->flags.other_limits_ns.emplace_back(percentile, ParseDurationNs(text, name));
            }};
  };
  return {
      .name = "check",
      .summary = "Fail if frame times are over a limit, or have regressed",
      .details =
          "A limit applies to each file alone. For regression, the files are runs of one build "
          "and\n"
          "the baselines runs of another; five a side show how noisy they are. The exit status is\n"
          "0 if all passes, 1 if anything fails, and else 2: something cannot be judged.\n"
          "  hookline check run.hlt --p99 16.6ms\n"
          "  hookline check new-*.hlt --baseline old-*.hlt\n"
          "  hookline check old-*.hlt --save-baseline frames.json\n"
          "  hookline check new-*.hlt --baseline frames.json --max-regression 5%",
      .options = WithSubjectOptions(
          {{"FILE", "", "Traces (.hlt) or databases (.db)", &request->files, /*optional=*/true},
           limit_on("--p50", 50),
           limit_on("--p99", 99),
           limit_on("--max", 100),
           {"--baseline", "FILE", "Captures or saved baselines: every file that follows",
            &request->baselines},
           {"--max-regression", "PERCENT", "The most that the percentile may grow (5%)",
            [&flags](const std::string& text) {
              flags.max_regression = ParseGrowth(text, "--max-regression");
            }},
           {"--percentile", "P", "What --max-regression and --limit apply to (99)",
            [&flags](const std::string& text) {
              flags.percentile = ParsePercentile(text, "--percentile");
            }},
           {"--limit", "TIME", "The longest that this percentile may be",
            [&flags](const std::string& text) {
              flags.limit_ns = ParseDurationNs(text, "--limit");
            }},
           {"--config", "FILE", "Take rules from a TOML file", &request->config},
           {"--save-baseline", "FILE", "Write the runs as a small baseline, and judge nothing",
            &request->saved_baseline},
           FormatOption(request->format, Format::kMarkdown)},
          flags.subject, request->frames, &flags),
      .run = [shared] { return Check(*shared); }};
}

}  // namespace hookline::cli
