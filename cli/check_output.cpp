#include "check_output.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "hookline/support/error.h"
#include "hookline/support/safe_text.h"
#include "hookline/support/text.h"
#include "row_output.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

constexpr auto kFormats =
    std::to_array<std::string_view>({"table", "csv", "json", "junit", "markdown"});

// Character references are text both in XML and in Markdown.
std::string WithReferences(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : ForTerminal(text)) {
    safe += special.find(letter) != std::string_view::npos ? fmt::format("&#{};", int{letter})
                                                           : std::string(1, letter);
  }
  return safe;
}

std::string ForXml(std::string_view text) { return WithReferences(text, "<>&\"'"); }

// Only in a code span are `@name`, `#12` and addresses not turned into links.
std::string ForMarkdown(std::string_view text) {
  return "<code>" + WithReferences(text, "<>&\"\\`*_[]|~$") + "</code>";
}

std::string JunitOf(const std::vector<db::Finding>& findings) {
  std::string cases;
  int failures = 0;
  int errors = 0;
  for (const db::Finding& finding : findings) {
    std::vector<std::string> lines = LinesOf(finding);
    std::ranges::transform(lines, lines.begin(), ForXml);
    std::string_view element = "system-out";
    std::string message;
    if (finding.verdict != db::Verdict::kPass) {
      const bool is_error = finding.verdict == db::Verdict::kCannotJudge;
      ++(is_error ? errors : failures);
      element = is_error ? "error" : "failure";
      message = fmt::format(R"( type="{}" message="{}")", NameOf(finding.verdict), lines.front());
    }
    cases += fmt::format(
        "    <testcase classname=\"hookline\" name=\"{0}\">\n      <{1}{2}>{3}</{1}>\n    "
        "</testcase>\n",
        ForXml(finding.rule.limit_ns ? fmt::format("{} in {}", finding.Title(), FilesOf(finding))
                                     : finding.Title() + " against the baseline"),
        element, message, fmt::join(lines, "\n"));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="hookline check" tests="{}" failures="{}" errors="{}">
{}  </testsuite>
</testsuites>
)",
                     findings.size(), failures, errors, cases);
}

std::string MarkdownOf(const std::vector<db::Finding>& findings) {
  std::string table = "| Verdict | Runs | Details |\n|---|---|---|\n";
  for (const db::Finding& finding : findings) {
    std::vector<std::string> lines = LinesOf(finding);
    std::ranges::transform(lines, lines.begin(), ForMarkdown);
    table += fmt::format("| {0}{1}{0} | {2} | {3} |\n",
                         finding.verdict == db::Verdict::kPass ? "" : "**", NameOf(finding.verdict),
                         ForMarkdown(FilesOf(finding)), fmt::join(lines, "<br>"));
  }
  return table;
}

}  // namespace

std::string ParseCheckFormat(std::string_view text) {
  std::string name = Lowercase(Trim(text));
  if (std::ranges::count(kFormats, name) == 0) {
    Fail("--format: '{}' is not one of {}", text, fmt::join(kFormats, ", "));
  }
  return name;
}

void PrintFindings(const std::string& format, const std::vector<db::Finding>& findings) {
  if (format == "junit") return Print(JunitOf(findings));
  if (format == "markdown") return Print(MarkdownOf(findings));
  if (format == "table") return Print(db::TextOf(findings, Bold));
  PrintRows(format == "csv" ? Format::kCsv : Format::kJson, db::SectionOf(findings));
}

}  // namespace hookline::cli
