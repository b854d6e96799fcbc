#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "hookline/core/zone_columns.h"
#include "hookline/db/import.h"
#include "hookline/db/rows.h"
#include "hookline/db/value.h"
#include "hookline/db/zone_filter.h"

namespace hookline::db {

class Connection;

// A capture, read-only. docs/database.md lists its tables. Every failure throws `Error`.
// One thread may use it at a time.
class Database {
 public:
  // Takes a database or a trace. A trace is imported, unless an earlier import is still current.
  static Database Open(const std::filesystem::path& path, const ImportOptions& options = {});

  Database(Database&&) noexcept;
  ~Database();

  // Of several statements, the last takes the parameters and gives the rows.
  [[nodiscard]] Rows Query(std::string_view sql, const std::vector<Value>& parameters = {}) const;

  // Sorted. Throws, with near names, if the selector matches nothing.
  [[nodiscard]] std::vector<uint32_t> FunctionIds(const std::string& selector) const;

  // The exact nearest-rank frame time in nanoseconds, for `percent` from 0 to 100. Throws if
  // there are no frames, saying why.
  [[nodiscard]] int64_t FramePercentile(double percent) const;

  // For the analyses in this library.
  [[nodiscard]] Connection& connection() const { return *connection_; }

 private:
  Database(std::unique_ptr<Connection> connection, std::function<bool()> is_cancelled);

  std::unique_ptr<std::function<bool()>> is_cancelled_;  // SQLite has its address.
  std::unique_ptr<Connection> connection_;
};

}  // namespace hookline::db
