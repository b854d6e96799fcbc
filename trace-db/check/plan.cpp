#include <algorithm>

#include "check/check_file.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr double kDefaultMaxRegression = 0.05;

CheckFile FileWithFlags(const CheckFlags& flags) {
  const auto override_with_flags = [&flags](CheckRule& rule) {
    if (flags.has_clock) rule.subject.clock = flags.subject.clock;
    if (!flags.has_warm_up) return;
    rule.subject.skipped_count = flags.subject.skipped_count;
    rule.subject.skipped_ns = flags.subject.skipped_ns;
  };
  const auto amend = [&](CheckRule& common) {
    Retarget(common.subject, flags.subject);
    override_with_flags(common);
    common.percentile = flags.percentile.value_or(common.percentile);
  };
  CheckFile file = flags.config ? ReadCheckFile(*flags.config, amend) : CheckFile();
  if (!flags.config) amend(file.common);
  std::ranges::for_each(file.rules, override_with_flags);
  if (!flags.baselines.empty()) file.baselines = flags.baselines;
  return file;
}

bool HasTest(const CheckRule& rule) { return rule.limit_ns || rule.max_regression; }

}  // namespace

CheckPlan PlanCheck(const CheckFlags& flags) {
  CheckFile file = FileWithFlags(flags);
  if (file.rules.empty()) file.rules.push_back({file.common});
  std::optional<double> max_regression = flags.max_regression;
  if (!max_regression && (!file.baselines.empty() || flags.saves_baseline) &&
      std::ranges::none_of(file.rules,
                           [](const CheckRule& rule) { return rule.max_regression.has_value(); })) {
    max_regression = kDefaultMaxRegression;
  }

  CheckPlan plan = {.baselines = file.baselines};
  for (CheckFile::Rule& rule : file.rules) {
    if (max_regression) rule.max_regression = max_regression;
    if (HasTest(rule)) {
      plan.rules.push_back(rule);
    } else if (!rule.place.empty()) {
      Fail(R"({}: a rule needs limit = "16.6ms" or max_regression = "5%")", rule.place);
    }
  }
  const CheckRule& common = file.common;
  for (const auto& [percentile, limit_ns] : flags.other_limits_ns)
    plan.rules.push_back({common.subject, percentile, limit_ns});
  if (flags.limit_ns) plan.rules.push_back({common.subject, common.percentile, flags.limit_ns});
  if (plan.rules.empty()) {
    Fail(
        "check needs a limit, such as --p99 16.6ms, or a --baseline, or a --config file with a "
        "rule");
  }
  return plan;
}

}  // namespace hookline::db
