#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "hookline/support/safe_text.h"
#include "report_output.h"
#include "terminal.h"

namespace hookline::cli {
namespace {

void PrintJson(const std::vector<db::Section>& sections) {
  for (const char* separator = "{"; const db::Section& section : sections) {
    const std::vector<std::string> keys = JsonKeys(section.columns);
    std::string rows;
    for (const Row& row : section.rows) {
      if (section.is_list) rows += rows.empty() ? "\n    " : ",\n    ";
      rows += JsonObject(keys, row);
    }
    if (section.is_list) rows = fmt::format("[{}{}]", rows, rows.empty() ? "" : "\n  ");
    Print(fmt::format("{}\n  {}: {}", std::exchange(separator, ","), ForJson(section.name), rows));
  }
  Print("\n}\n");
}

// A CSV file is one table, so each value gets a line.
void PrintCsv(const std::vector<db::Section>& sections) {
  std::vector<Row> lines;
  for (const db::Section& section : sections) {
    for (int64_t number = 1; const Row& row : section.rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        lines.push_back({section.name, number, section.columns[i], row[i]});
      }
      ++number;
    }
  }
  PrintRows(Format::kCsv, {"section", "row", "column", "value"}, lines);
}

}  // namespace

void PrintReportData(Format format, const db::Summary& summary) {
  format == Format::kJson ? PrintJson(db::SectionsOf(summary)) : PrintCsv(db::SectionsOf(summary));
}

}  // namespace hookline::cli
