#include "hookline/db/rows.h"

#include <utility>

#include "sqlite.h"

namespace hookline::db {

Rows::Rows(Statement statement) : statement_(std::make_unique<Statement>(std::move(statement))) {}
Rows::Rows(Rows&&) noexcept = default;
Rows::~Rows() = default;

std::vector<std::string> Rows::ColumnNames() const {
  std::vector<std::string> names(sqlite3_column_count(statement_->handle()));
  for (int i = 0; i < std::ssize(names); ++i)
    names[i] = sqlite3_column_name(statement_->handle(), i);
  return names;
}

bool Rows::Next(std::vector<Value>& row) {
  // A step after the last row would start the query again.
  ended_ = ended_ || !statement_->Step();
  if (ended_) return false;
  row.resize(sqlite3_column_count(statement_->handle()));
  for (int i = 0; i < std::ssize(row); ++i) row[i] = statement_->Get(i);
  return true;
}

}  // namespace hookline::db
