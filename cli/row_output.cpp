#include "row_output.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "hookline/support/error.h"
#include "hookline/support/safe_text.h"
#include "hookline/support/text.h"
#include "terminal.h"
#include "text_table.h"

namespace hookline::cli {
namespace {

bool IsText(const db::Value& value) {
  return std::holds_alternative<std::string>(value) || std::holds_alternative<db::Blob>(value);
}

// NULL is empty, and a blob is hexadecimal.
std::string PlainText(const db::Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  std::string digits;
  if (const auto* blob = std::get_if<db::Blob>(&value)) {
    for (const unsigned char byte : blob->bytes) digits += fmt::format("{:02x}", byte);
  }
  return digits;
}

std::string JsonValue(const db::Value& value) {
  const auto* real = std::get_if<double>(&value);
  if (value == db::Value() || (real != nullptr && !std::isfinite(*real))) return "null";
  return IsText(value) ? ForJson(PlainText(value)) : PlainText(value);
}

void PrintCsvLine(const Row& row) {
  std::string line;
  for (const db::Value& value : row) {
    line += (IsText(value) ? ForCsv(PlainText(value)) : PlainText(value)) + ',';
  }
  line.back() = '\n';
  // Readers skip an empty line, which would lose the row.
  Print(line.size() == 1 ? "\"\"\n" : line);
}

}  // namespace

Option FormatOption(Format& format, Format last) {
  std::vector<std::string> names = {"table", "csv", "json", "junit", "markdown"};
  names.resize(static_cast<size_t>(last) + 1);
  return {"--format", fmt::to_string(fmt::join(names, "|")), "How to print (table)",
          [&format, names](const std::string& text) {
            const auto name = std::ranges::find(names, Lowercase(Trim(text)));
            if (name == names.end())
              Fail("--format: '{}' is not one of {}", text, fmt::join(names, ", "));
            format = static_cast<Format>(name - names.begin());
          }};
}

Option TopOption(std::string_view help, int64_t& top) {
  return {"--top", "N", fmt::format("{} ({})", help, top),
          [&top](const std::string& text) { top = ParseCount(text, "--top"); }};
}

std::vector<std::string> JsonKeys(const std::vector<std::string>& names) {
  std::set<std::string> taken;
  std::vector<std::string> keys;
  for (const std::string& name : names) {
    std::string key = name;
    for (int repeat = 1; !taken.insert(key).second; ++repeat)
      key = fmt::format("{}:{}", name, repeat);
    keys.push_back(ForJson(key));
  }
  return keys;
}

std::string JsonObject(const std::vector<std::string>& keys, const Row& row) {
  std::string object = "{";
  for (size_t i = 0; i < keys.size(); ++i) {
    object.append(i == 0 ? "" : ", ").append(keys[i]).append(": ").append(JsonValue(row[i]));
  }
  return object + '}';
}

void PrintRows(Format format, const std::vector<std::string>& names,
               const std::function<bool(Row&)>& next) {
  // Fetched first, so that a query that fails at once prints nothing.
  Row row;
  bool more = next(row);
  if (format == Format::kJson) {
    const std::vector<std::string> keys = JsonKeys(names);
    Print("[");
    for (const char* separator = "\n  "; more; more = next(row), separator = ",\n  ") {
      Print(separator + JsonObject(keys, row));
    }
    Print(row.empty() ? "]\n" : "\n]\n");
  } else if (format == Format::kCsv) {
    if (!names.empty()) PrintCsvLine({names.begin(), names.end()});
    for (; more; more = next(row)) PrintCsvLine(row);
  } else {
    std::vector<TextColumn> columns(names.size());
    for (size_t i = 0; i < names.size(); ++i) {
      columns[i] = {names[i], more && IsText(row[i]) ? Align::kLeft : Align::kRight};
    }
    TextTable table(std::move(columns));
    for (; more; more = next(row)) {
      std::vector<std::string> cells(row.size());
      std::ranges::transform(row, cells.begin(), PlainText);
      table.Add(std::move(cells));
    }
    table.Flush();
  }
}

void PrintRows(Format format, const std::vector<std::string>& names, const std::vector<Row>& rows) {
  auto at = rows.begin();
  PrintRows(format, names, [&](Row& row) {
    if (at == rows.end()) return false;
    row = *at++;
    return true;
  });
}

}  // namespace hookline::cli
