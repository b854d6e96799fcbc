#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "hookline/db/results.h"
#include "hookline/support/duration.h"
#include "hookline/support/safe_text.h"

namespace hookline::db {

std::string FilesOf(const Finding& finding) {
  const std::vector<std::string>& files = finding.files;
  return files.size() == 1 ? files[0] : fmt::format("{} and {} more", files[0], files.size() - 1);
}

std::vector<std::string> LinesOf(const Finding& finding) {
  std::vector<std::string> lines;
  const std::string figures = finding.Figures();
  if (!finding.reason.empty()) lines.push_back(finding.reason);
  if (!figures.empty()) lines.push_back(lines.empty() ? figures : "so far, " + figures);
  if (finding.gpu.frames() != 0) lines.push_back(finding.gpu.Describe());
  for (const Cause& cause : finding.causes) lines.push_back(cause.Describe());
  if (finding.runnable_dur != 0) {
    lines.push_back(
        fmt::format("the slowest waited {} for a core, which is in those figures; --clock quiet "
                    "leaves that out",
                    FormatDuration(finding.runnable_dur)));
  }
  std::ranges::transform(lines, lines.begin(), ForTerminal);
  return lines;
}

Section SectionOf(const std::vector<Finding>& findings) {
  std::vector<Row> rows;
  for (const Finding& finding : findings) {
    const auto share = [&finding](double core::Growth::* ratio) {
      return finding.growth ? Value(*finding.growth.*ratio - 1) : Value();
    };
    std::vector<std::string> causes;
    std::ranges::transform(finding.causes, std::back_inserter(causes), &Cause::Describe);
    const CheckRule& rule = finding.rule;
    rows.push_back({fmt::format("{}", fmt::join(finding.files, " ")), NameOf(finding.verdict),
                    rule.subject.Describe(), rule.percentile, ValueOrNull(finding.dur),
                    ValueOrNull(rule.limit_ns), finding.frames,
                    rule.limit_ns ? Value(finding.frames_over) : Value(),
                    finding.growth ? Value(Rounded(finding.growth->before_dur)) : Value(),
                    share(&core::Growth::ratio), share(&core::Growth::least_ratio),
                    share(&core::Growth::most_ratio),
                    rule.max_regression ? Value(*rule.max_regression) : Value(), finding.reason,
                    fmt::format("{}", fmt::join(causes, "\n")), finding.gpu.Describe()});
  }
  return {"findings",
          {"file", "verdict", "subject", "percentile", "dur", "limit_dur", "frames", "frames_over",
           "baseline_dur", "change", "least_change", "most_change", "max_regression", "reason",
           "causes", "bound"},
          std::move(rows)};
}

std::string TextOf(const std::vector<Finding>& findings,
                   const std::function<std::string(std::string_view)>& stress) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{}: {}: {}\n", ForTerminal(FilesOf(finding)),
                        stress(NameOf(finding.verdict)), fmt::join(LinesOf(finding), "\n  "));
  }
  return text;
}

int ExitStatusOf(const std::vector<Finding>& findings) {
  const auto any = [&findings](Verdict verdict) {
    return std::ranges::count(findings, verdict, &Finding::verdict) != 0;
  };
  if (any(Verdict::kOver) || any(Verdict::kRegressed)) return 1;
  return any(Verdict::kCannotJudge) ? 2 : 0;
}

}  // namespace hookline::db
