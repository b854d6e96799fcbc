#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "command.h"
#include "hookline/db/results.h"

namespace hookline::cli {

enum class Format : uint8_t { kTable, kCsv, kJson, kJunit, kMarkdown };

// `--format`, which sets `format` to one up to `last`. Only `check` has those after JSON.
Option FormatOption(Format& format, Format last = Format::kJson);

// `--top`, whose default is what `top` holds.
Option TopOption(std::string_view help, int64_t& top);

using db::Rounded;
using db::Row;
using db::ValueOrNull;

// A name that repeats gets a number, since the keys of an object must differ.
std::vector<std::string> JsonKeys(const std::vector<std::string>& names);
std::string JsonObject(const std::vector<std::string>& keys, const Row& row);

// Streams rows to standard output. `next` fills its argument, or returns false at the end.
void PrintRows(Format format, const std::vector<std::string>& names,
               const std::function<bool(Row&)>& next);
void PrintRows(Format format, const std::vector<std::string>& names, const std::vector<Row>& rows);

inline void PrintRows(Format format, const db::Section& section) {
  PrintRows(format, section.columns, section.rows);
}

}  // namespace hookline::cli
