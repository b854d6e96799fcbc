#include <algorithm>
#include <memory>

#include "check_output.h"
#include "commands.h"
#include "hookline/db/check.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"
#include "hookline/support/numbers.h"
#include "progress_bar.h"
#include "subject_options.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

constexpr double kDefaultMaxRegression = 0.05;

struct CheckRequest {
  std::vector<std::string> files;
  std::vector<std::string> baselines;
  db::CheckRule rule;
  std::vector<std::pair<double, int64_t>> limits;  // By percentile.
  std::optional<std::string> config;
  std::optional<std::string> saved_baseline;
  std::string format = "table";
  db::FrameRule frames;
};

db::CheckPlan PlanOf(const CheckRequest& request) {
  db::CheckPlan plan;
  const db::CheckRule defaults = {request.rule.subject, request.rule.percentile};
  if (request.config) db::ReadCheckFile(*request.config, defaults, plan);
  if (!request.baselines.empty())
    plan.baselines.assign(request.baselines.begin(), request.baselines.end());
  for (const auto& [percentile, limit_ns] : request.limits) {
    plan.rules.push_back({defaults.subject, percentile, limit_ns});
  }
  db::CheckRule rule = request.rule;
  const bool compares = std::ranges::any_of(
      plan.rules, [](const db::CheckRule& each) { return each.max_regression.has_value(); });
  if (!rule.max_regression && !compares && (!plan.baselines.empty() || request.saved_baseline)) {
    rule.max_regression = kDefaultMaxRegression;
  }
  if (rule.limit_ns || rule.max_regression) plan.rules.push_back(rule);
  if (plan.rules.empty()) {
    Fail("check needs a limit, such as --p99 16.6ms, or a --baseline, or a --config file");
  }
  return plan;
}

std::vector<db::Finding> JudgeOrSave(const CheckRequest& request) {
  const db::CheckPlan plan = PlanOf(request);
  const std::vector<std::filesystem::path> files(request.files.begin(), request.files.end());
  ProgressBar bar("importing");
  const db::ImportOptions options = {.frames = request.frames,
                                     .progress = [&bar](double share) { bar.Update(share); }};
  if (!request.saved_baseline) return db::Check(files, plan, options);
  db::SaveBaseline(files, plan.rules, *request.saved_baseline, options);
  return {};
}

int Check(const CheckRequest& request) {
  if (request.saved_baseline &&
      (!request.baselines.empty() || !request.limits.empty() || request.rule.limit_ns)) {
    Fail("--save-baseline judges nothing; check first, and save in a second command");
  }
  const std::vector<db::Finding> findings = JudgeOrSave(request);
  if (request.saved_baseline) {
    Tell(fmt::format("wrote {} to {}", FormatCount(std::ssize(request.files), "run", "runs"),
                     *request.saved_baseline));
    return 0;
  }
  PrintFindings(request.format, findings);
  const auto any = [&findings](db::Verdict verdict) {
    return std::ranges::count(findings, verdict, &db::Finding::verdict) != 0;
  };
  if (any(db::Verdict::kOver) || any(db::Verdict::kRegressed)) return 1;
  return any(db::Verdict::kCannotJudge) ? kErrorStatus : 0;
}

}  // namespace

Command CheckCommand() {
  const auto shared = std::make_shared<CheckRequest>();
  CheckRequest* request = shared.get();
  db::CheckRule& rule = request->rule;
  const auto limit_on = [request](const std::string& name, double percentile) -> Option {
    return {name, "TIME", fmt::format("The longest {} that passes", FormatPercentile(percentile)),
            [=](const std::string& text) {
              request->limits.emplace_back(percentile, ParseDurationNs(text, name));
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
          "  hookline check old-*.hlt --save-baseline frames.json\n"
          "  hookline check new-*.hlt --baseline frames.json --max-regression 5%",
      .options = WithSubjectOptions(
          {{"FILE", "", "Traces (.hlt) or databases (.db)", &request->files},
           limit_on("--p50", 50),
           limit_on("--p99", 99),
           limit_on("--max", 100),
           {"--baseline", "FILE", "A capture or a saved baseline; give it again for more runs",
            &request->baselines},
           {"--max-regression", "PERCENT", "The most that the percentile may grow (5%)",
            [&rule](const std::string& text) {
              rule.max_regression = ParseGrowth(text, "--max-regression");
            }},
           {"--percentile", "P", "What --max-regression and --limit apply to (99)",
            [&rule](const std::string& text) {
              rule.percentile = ParsePercentile(text, "--percentile");
            }},
           {"--limit", "TIME", "The longest that this percentile may be",
            [&rule](const std::string& text) { rule.limit_ns = ParseDurationNs(text, "--limit"); }},
           {"--config", "FILE", "Take rules from a TOML file", &request->config},
           {"--save-baseline", "FILE", "Write the runs as a small baseline, and judge nothing",
            &request->saved_baseline},
           {"--format", "table|csv|json|junit|markdown", "How to print (table)",
            [request](const std::string& text) { request->format = ParseCheckFormat(text); }}},
          rule.subject, request->frames),
      .run = [shared] { return Check(*shared); }};
}

}  // namespace hookline::cli
