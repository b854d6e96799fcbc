#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hookline/core/regression.h"
#include "hookline/db/database.h"
#include "hookline/db/subject.h"
#include "hookline/db/why.h"

namespace hookline::db {

struct CheckRule {
  Subject subject;
  double percentile = 99;
  std::optional<int64_t> limit_ns;       // For each run alone.
  std::optional<double> max_regression;  // A share, for all runs against all baselines.
};

struct CheckPlan {
  std::vector<CheckRule> rules;
  // Captures, or files that `SaveBaseline` wrote.
  std::vector<std::filesystem::path> baselines;
};

// What a command line asks for.
struct CheckFlags {
  Subject subject;
  bool has_warm_up = false;  // Even one of 0.
  bool has_clock = false;
  std::optional<double> percentile;
  std::optional<int64_t> limit_ns;
  std::vector<std::pair<double, int64_t>> other_limits_ns;  // By percentile.
  std::optional<double> max_regression;
  std::vector<std::filesystem::path> baselines;
  std::optional<std::filesystem::path> config;  // A TOML file of rules.
  bool saves_baseline = false;
};

// docs/check.md says how the flags and the file combine.
CheckPlan PlanCheck(const CheckFlags& flags);

// `60` frames, or a time such as `2s`. Errors name `option`.
void ParseWarmUp(std::string_view text, std::string_view option, Subject& subject);

enum class Verdict : uint8_t { kPass, kOver, kRegressed, kCannotJudge };

std::string NameOf(Verdict verdict);

// A limit's verdict on one run, or that on a regression.
struct Finding {
  std::vector<std::string> files;
  CheckRule rule;  // With one of its two tests.
  Verdict verdict = Verdict::kCannotJudge;
  int64_t frames = 0;
  int64_t frames_over = 0;     // Those longer than the limit.
  std::optional<int64_t> dur;  // The percentile, if there are any frames.
  std::optional<core::Growth> growth;
  std::string reason;         // Why it cannot judge, and what would help.
  std::vector<Cause> causes;  // Of a failure.
  // Of a regression, if it is enough to mislead: the slow frames' mean wait for a core.
  int64_t runnable_dur = 0;
  GpuBounds gpu;  // Of the frames from the percentile up; of the first run, if there are several.

  // Such as `P99 of calls of 'update'`.
  [[nodiscard]] std::string Title() const;
  // The figures in a sentence; empty if there are none.
  [[nodiscard]] std::string Figures() const;
};

// A verdict is given only if it would hold whatever the capture lost, and without the cost of
// recording. `options` apply to the import of each trace.
std::vector<Finding> Check(const std::vector<std::filesystem::path>& files, const CheckPlan& plan,
                           const ImportOptions& options = {});

// Writes what `Check` needs of these runs for these rules, whole or not at all.
void SaveBaseline(const std::vector<std::filesystem::path>& files,
                  const std::vector<CheckRule>& rules, const std::filesystem::path& output,
                  const ImportOptions& options = {});

}  // namespace hookline::db
