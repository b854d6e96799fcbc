#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "hookline/db/database.h"

struct sqlite3_file;  // NOLINT(readability-identifier-naming): the name is SQLite's.

namespace hookline::db {

// The bytes of a database, for a reader elsewhere. They come from the very file that was opened and
// checked, even if it has since been replaced or removed. Any threads may read at once.
class DatabaseImage {
 public:
  explicit DatabaseImage(Database&& database);
  // `database` must outlive it.
  explicit DatabaseImage(const Database& database);

  [[nodiscard]] uint64_t size_bytes() const { return size_bytes_; }
  // Fills all of `buffer`, or throws `Error`.
  void ReadAt(uint64_t offset, std::span<char> buffer) const;

  [[nodiscard]] const Database& database() const { return database_; }

 private:
  void FindFile();

  std::optional<Database> owned_;
  const Database& database_;
  sqlite3_file* file_ = nullptr;
  uint64_t size_bytes_ = 0;
  mutable std::mutex mutex_;
};

}  // namespace hookline::db
