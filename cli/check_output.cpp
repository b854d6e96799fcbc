#include "check_output.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "hookline/support/safe_text.h"
#include "row_output.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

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

void PrintFindings(Format format, const std::vector<db::Finding>& findings) {
  if (format == Format::kJunit) return Print(JunitOf(findings));
  if (format == Format::kMarkdown) return Print(MarkdownOf(findings));
  if (format == Format::kTable) return Print(db::TextOf(findings, Bold));
  PrintRows(format, db::SectionOf(findings));
}

}  // namespace hookline::cli
