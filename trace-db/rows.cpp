#include "hookline/db/rows.h"

#include <cmath>
#include <utility>

#include "sqlite.h"

namespace hookline::db {
namespace {

// Keeps plain integers until some value is not one, so that the usual long column never exists as
// `Value`s.
class ColumnBuilder {
 public:
  void Append(Value value) {
    const auto* integer = std::get_if<int64_t>(&value);
    if (integer != nullptr && mixed_.empty()) {
      integers_.push_back(*integer);
      return;
    }
    if (mixed_.empty()) mixed_.assign(integers_.begin(), integers_.end());
    integers_ = {};
    numeric_ = numeric_ && AsReal(value).has_value();
    mixed_.push_back(std::move(value));
  }

  Column Finish(std::string name) && {
    if (mixed_.empty()) return {.name = std::move(name), .values = std::move(integers_)};
    if (!numeric_) return {.name = std::move(name), .values = std::move(mixed_)};
    std::vector<double> reals;
    reals.reserve(mixed_.size());
    for (const Value& value : mixed_) reals.push_back(AsReal(value).value_or(NAN));
    return {.name = std::move(name), .values = std::move(reals)};
  }

 private:
  static std::optional<double> AsReal(const Value& value) {
    if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
    if (const auto* real = std::get_if<double>(&value)) return *real;
    if (std::holds_alternative<std::monostate>(value)) return NAN;
    return std::nullopt;
  }

  std::vector<int64_t> integers_;
  std::vector<Value> mixed_;
  bool numeric_ = true;
};

}  // namespace

Rows::Rows(Statement statement) : statement_(std::make_unique<Statement>(std::move(statement))) {}
Rows::Rows(Rows&&) noexcept = default;
Rows::~Rows() = default;

std::vector<std::string> Rows::ColumnNames() const {
  std::vector<std::string> names(sqlite3_column_count(statement_->handle()));
  for (int i = 0; std::string& name : names) name = sqlite3_column_name(statement_->handle(), i++);
  return names;
}

bool Rows::Next(std::vector<Value>& row) {
  // A step after the last row would start the query again.
  ended_ = ended_ || !statement_->Step();
  if (ended_) return false;
  row.resize(sqlite3_column_count(statement_->handle()));
  for (int i = 0; Value& value : row) value = statement_->Get(i++);
  return true;
}

std::vector<Column> Rows::ReadColumns(size_t most_rows) {
  std::vector<std::string> names = ColumnNames();
  std::vector<ColumnBuilder> builders(names.size());
  std::vector<Value> row;
  for (size_t count = 0; count < most_rows && Next(row); ++count) {
    for (size_t i = 0; i < builders.size(); ++i) builders[i].Append(std::move(row[i]));
  }
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    columns.push_back(std::move(builders[i]).Finish(std::move(names[i])));
  }
  return columns;
}

}  // namespace hookline::db
