#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "command.h"
#include "hookline/db/value.h"

namespace hookline::cli {

enum class Format : uint8_t { kTable, kCsv, kJson };

// `--format`, which sets `format`.
Option FormatOption(Format& format);

using Row = std::vector<db::Value>;

inline db::Value ValueOrNull(const std::optional<int64_t>& number) {
  return number ? db::Value(*number) : db::Value();
}

inline int64_t Rounded(double number) { return std::llround(number); }

// A name that repeats gets a number, since the keys of an object must differ.
std::vector<std::string> JsonKeys(const std::vector<std::string>& names);
std::string JsonObject(const std::vector<std::string>& keys, const Row& row);

// Streams rows to standard output. `next` fills its argument, or returns false at the end.
void PrintRows(Format format, const std::vector<std::string>& names,
               const std::function<bool(Row&)>& next);
void PrintRows(Format format, const std::vector<std::string>& names, const std::vector<Row>& rows);

}  // namespace hookline::cli
