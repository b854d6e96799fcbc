#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hookline/db/value.h"

namespace hookline::db {

class Statement;

// The result of a query, read once from front to back. It must not outlive its `Database`.
class Rows {
 public:
  explicit Rows(Statement statement);
  Rows(Rows&&) noexcept;
  ~Rows();

  [[nodiscard]] std::vector<std::string> ColumnNames() const;

  // Replaces `row` with the next one; false at the end.
  bool Next(std::vector<Value>& row);

 private:
  std::unique_ptr<Statement> statement_;
  bool ended_ = false;
};

}  // namespace hookline::db
