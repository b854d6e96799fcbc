#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sqlite.h"

namespace hookline::db {

// Appends rows to a table many at a time, since starting and ending a statement costs SQLite as
// much as writing a row does.
class BulkInsert {
 public:
  BulkInsert(const Connection& connection, std::string_view table)
      : connection_(connection), table_(table) {}

  // A value for each column.
  void Add(const auto&... values) {
    (Put(values), ...);
    if (++row_count_ == kBatchRows) Flush();
  }

  // Until this, the table may lack the latest rows.
  void Flush();

 private:
  static constexpr size_t kBatchRows = 32;

  struct Text {
    size_t offset;
    size_t size;
  };

  void Put(std::monostate null) { cells_.emplace_back(null); }
  void Put(std::integral auto integer) { cells_.emplace_back(static_cast<int64_t>(integer)); }
  void Put(double real) { cells_.emplace_back(real); }
  void Put(std::string_view text) {
    cells_.emplace_back(Text{texts_.size(), text.size()});
    texts_ += text;
  }
  template <typename T>
  void Put(const std::optional<T>& value) {
    value ? Put(*value) : Put(std::monostate());
  }

  const Connection& connection_;
  std::string_view table_;
  std::vector<std::variant<std::monostate, int64_t, double, Text>> cells_;
  std::string texts_;
  size_t row_count_ = 0;
  std::optional<Statement> insert_;
  size_t insert_rows_ = 0;
};

// NULL for 0, or for empty text.
template <typename T>
std::optional<T> OrNull(T value) {
  return value != T() ? std::optional(value) : std::nullopt;
}

}  // namespace hookline::db
