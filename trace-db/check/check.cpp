#include "hookline/db/check.h"

#include <algorithm>
#include <cmath>

#include "analysis/explainer.h"
#include "check/run.h"
#include "file_kind.h"
#include "hookline/format/gpu_records.h"
#include "hookline/support/duration.h"
#include "hookline/support/error.h"

namespace hookline::db {
namespace {

constexpr size_t kMostCauses = 3;
constexpr const char* kOverheadAdvice = "record fewer functions, with --enable";

void KeepMain(std::vector<Cause>& causes) {
  const double least_dur = causes.empty() ? 0 : causes.front().extra_dur / 10;
  std::erase_if(causes, [least_dur](const Cause& cause) { return cause.extra_dur < least_dur; });
  causes.resize(std::min(causes.size(), kMostCauses));
}

// If typical frames are over the limit too, there is nothing to compare with.
std::vector<Cause> WhyOver(CapturedRun& run, const CheckRule& rule, int64_t limit_ns) {
  const Series& series = run.SeriesOf(rule.subject);
  std::vector<Sample> over;
  std::ranges::copy_if(series.samples, std::back_inserter(over),
                       [limit_ns](const Sample& sample) { return sample.dur > limit_ns; });
  std::vector<Cause> causes;
  if (2 * over.size() < series.samples.size()) {
    std::ranges::sort(over, {}, &Sample::dur);
    causes = Explainer(run.connection(), series, CapturedRun::kZonesToRead).Explain(over).causes;
  } else if (const std::optional<TailProfile> tail = run.TailFor(rule)) {
    for (const core::FunctionChange& use : core::Comparison({}, {&tail->own, 1}).Changes()) {
      Cause& cause = causes.emplace_back();
      if (!use.name.empty()) cause.path = {use.name};
      cause.kind = Cause::Kind::kUsualCost;
      cause.dur = use.self_dur;
      cause.calls = use.calls;
      cause.extra_dur = use.self_dur.after;
    }
  }
  KeepMain(causes);
  return causes;
}

Finding JudgeLimit(CapturedRun& run, const CheckRule& rule, int64_t limit_ns) {
  const Measurement measured = run.MeasurementFor(rule);
  Finding finding = {.files = {run.name()},
                     .rule = {rule.subject, rule.percentile, limit_ns},
                     .frames = measured.frames,
                     .reason = measured.refusal};
  if (measured.frames == 0) return finding;
  finding.dur = measured.dur;
  finding.gpu = run.BoundsFor(rule);
  finding.frames_over = std::ranges::count_if(
      run.SeriesOf(rule.subject).samples, [&](const Sample& each) { return each.dur > limit_ns; });
  if (!finding.reason.empty()) return finding;

  if (measured.most_dur <= limit_ns) {
    finding.verdict = Verdict::kPass;
  } else if (measured.least_dur <= limit_ns) {
    finding.reason = measured.why_unsure;
  } else if (measured.net_dur <= limit_ns) {
    finding.reason = fmt::format("without recording's overhead and stalls it may be only {}; {}",
                                 FormatDuration(measured.net_dur), kOverheadAdvice);
  } else {
    finding.verdict = Verdict::kOver;
    finding.causes = WhyOver(run, rule, limit_ns);
  }
  return finding;
}

std::vector<Cause> WhyRegressed(const Runs& baselines, const Runs& runs, const CheckRule& rule) {
  struct Side {
    std::vector<core::Profile> own;
    std::vector<core::Profile> others;
  };
  const auto side_of = [&rule](const Runs& each_run) {
    Side side;
    for (const std::unique_ptr<Run>& run : each_run) {
      std::optional<TailProfile> tail = run->TailFor(rule);
      if (!tail) continue;
      side.own.push_back(std::move(tail->own));
      side.others.push_back(std::move(tail->others));
    }
    return side;
  };
  const Side before = side_of(baselines);
  const Side after = side_of(runs);
  std::vector<Cause> causes;
  if (before.own.empty()) return causes;
  const core::Comparison own(before.own, after.own);
  for (const core::PathCause& cause : own.Causes()) causes.push_back({cause});
  KeepMain(causes);

  // What merely fills the longer frames grows as they do.
  const core::BeforeAfter frame = own.frame_dur();
  for (const core::PathCause& work : core::Comparison(before.others, after.others).Causes()) {
    if (2 * work.extra_dur < frame.change()) break;
    if (!work.path.empty() && work.path.back().starts_with(format::kGpuPrefix)) {
      causes.push_back({work, "the GPU"});
    } else if (work.kind == Cause::Kind::kSlowerCalls ||
               work.dur.after * frame.before > 1.15 * work.dur.before * frame.after) {
      causes.push_back({work, "another thread"});
    }
  }
  return causes;
}

int64_t MisleadingRunnableDur(const Runs& runs, const CheckRule& rule, const core::Growth& growth) {
  double dur = 0;
  for (const std::unique_ptr<Run>& run : runs) dur += run->RunnableDurFor(rule);
  dur /= static_cast<double>(runs.size());
  return 2 * dur > growth.after_dur - growth.before_dur ? std::llround(dur) : 0;
}

Finding JudgeRegression(const Runs& baselines, const Runs& runs, const CheckRule& rule,
                        double allowed) {
  Finding finding = {.rule = {rule.subject, rule.percentile, std::nullopt, allowed}};
  std::string why_unsure;
  const auto measure = [&](const Runs& each_run) {
    std::vector<Measurement> all;
    for (const std::unique_ptr<Run>& run : each_run) {
      const Measurement& measured = all.emplace_back(run->MeasurementFor(rule));
      if (!measured.refusal.empty()) finding.reason = run->name() + ": " + measured.refusal;
      if (measured.least_dur != measured.most_dur)
        why_unsure = run->name() + ": " + measured.why_unsure;
    }
    return all;
  };
  const std::vector<Measurement> before = measure(baselines);
  const std::vector<Measurement> after = measure(runs);
  for (const std::unique_ptr<Run>& run : runs) finding.files.push_back(run->name());
  for (const Measurement& measured : after) finding.frames += measured.frames;
  for (const Runs* side : {&baselines, &runs}) {
    if (finding.reason.empty()) finding.reason = WhyUnlike(*baselines.front(), *side, rule);
  }
  if (!finding.reason.empty()) return finding;

  using Figure = int64_t Measurement::*;
  const auto growth_of = [&](Figure before_figure, Figure after_figure) {
    const auto values = [](const std::vector<Measurement>& all, Figure figure) {
      std::vector<core::RunValue> taken(all.size());
      std::ranges::transform(all, taken.begin(), [figure](const Measurement& each) {
        return core::RunValue{static_cast<double>(each.*figure), each.noise};
      });
      return taken;
    };
    return core::EstimateGrowth(values(before, before_figure), values(after, after_figure));
  };
  const core::Growth growth =
      finding.growth.emplace(growth_of(&Measurement::dur, &Measurement::dur));
  finding.dur = std::llround(growth.after_dur);
  finding.gpu = runs.front()->BoundsFor(rule);
  // The slack is for rounding in logarithms.
  const auto is_over = [allowed](double ratio) { return ratio > 1 + allowed + 1e-9; };
  const bool over = is_over(growth.ratio);
  const core::Growth with_losses = over
                                       ? growth_of(&Measurement::most_dur, &Measurement::least_dur)
                                       : growth_of(&Measurement::least_dur, &Measurement::most_dur);
  const core::Growth net = growth_of(&Measurement::net_dur, &Measurement::net_dur);

  if (over ? !is_over(growth.least_ratio) || !growth.is_significant : is_over(growth.most_ratio)) {
    finding.reason =
        "noise hides the threshold; give more runs a side, record more frames in each, "
        "or use a quieter machine";
    if (rule.subject.clock == Clock::kWall)
      finding.reason += "; on a busy one, --clock quiet leaves out the waits for a core";
  } else if (is_over(with_losses.ratio) != over) {
    finding.reason = why_unsure;
  } else if (is_over(net.ratio) != over) {
    finding.reason =
        fmt::format("without recording's overhead and stalls the change may be {:+.1f}%; {}",
                    100 * (net.ratio - 1), kOverheadAdvice);
  } else {
    finding.verdict = over ? Verdict::kRegressed : Verdict::kPass;
    if (!over) return finding;
    finding.causes = WhyRegressed(baselines, runs, rule);
    finding.runnable_dur = MisleadingRunnableDur(runs, rule, growth);
  }
  return finding;
}

}  // namespace

std::vector<Finding> Check(const std::vector<std::filesystem::path>& files, const CheckPlan& plan,
                           const ImportOptions& options) {
  const bool compares = std::ranges::any_of(
      plan.rules, [](const CheckRule& rule) { return rule.max_regression.has_value(); });
  if (files.empty()) Fail("there is no capture to check");
  if (compares && plan.baselines.empty()) Fail("a check for regression needs a baseline");
  Runs baselines;
  for (const std::filesystem::path& path : plan.baselines) {
    if (std::optional<Runs> saved = ReadBaselineFile(path)) {
      std::ranges::move(*saved, std::back_inserter(baselines));
    } else {
      baselines.push_back(std::make_unique<CapturedRun>(path, options));
    }
  }
  std::vector<Finding> findings;
  Runs runs;
  for (const std::filesystem::path& path : files) {
    if (KindOfFile(path) == FileKind::kOther && ReadBaselineFile(path))
      Fail("{} is a saved baseline and no run; give it after --baseline", path.string());
    auto run = std::make_unique<CapturedRun>(path, options);
    for (const CheckRule& rule : plan.rules) {
      if (rule.limit_ns) findings.push_back(JudgeLimit(*run, rule, *rule.limit_ns));
    }
    if (compares) runs.push_back(std::move(run));
  }
  RefuseRepeats(baselines);
  RefuseRepeats(runs);
  for (const CheckRule& rule : plan.rules) {
    if (rule.max_regression)
      findings.push_back(JudgeRegression(baselines, runs, rule, *rule.max_regression));
  }
  return findings;
}

}  // namespace hookline::db
