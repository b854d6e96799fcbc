#include "import/bulk_insert.h"

#include <fmt/ranges.h>

#include <utility>

namespace hookline::db {

void BulkInsert::Flush() {
  if (row_count_ == 0) return;
  if (std::exchange(insert_rows_, row_count_) != row_count_ || !insert_) {
    const std::string row =
        fmt::format("({})", fmt::join(std::string(cells_.size() / row_count_, '?'), ","));
    insert_.emplace(connection_, fmt::format("INSERT INTO {} VALUES {}", table_,
                                             fmt::join(std::vector(row_count_, row), ",")));
  }
  sqlite3_stmt* const insert = insert_->Bind().handle();
  for (int index = 1; const auto& cell : cells_) {
    if (const auto* integer = std::get_if<int64_t>(&cell)) {
      sqlite3_bind_int64(insert, index, *integer);
    } else if (const auto* text = std::get_if<Text>(&cell)) {
      connection_.Check(sqlite3_bind_text64(insert, index, texts_.data() + text->offset, text->size,
                                            SQLITE_STATIC, SQLITE_UTF8));
    } else if (const auto* real = std::get_if<double>(&cell)) {
      sqlite3_bind_double(insert, index, *real);
    } else {
      sqlite3_bind_null(insert, index);
    }
    ++index;
  }
  insert_->Step();
  cells_.clear();
  texts_.clear();
  row_count_ = 0;
}

}  // namespace hookline::db
