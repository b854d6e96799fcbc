#pragma once

// SQLite's handles as objects that throw `Error`.

#include <sqlite3.h>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/db/value.h"

namespace hookline::db {

class Statement;

class Connection {
 public:
  enum class Access : uint8_t { kRead, kBuild };

  // Messages call the file `shown_path`.
  Connection(const std::filesystem::path& path, Access access, std::string shown_path);
  // An empty database of its own, which spills to SQLite's temporary folder as it grows.
  explicit Connection(std::string shown_path);
  // Another program's connection, which it neither sets up nor closes.
  Connection(sqlite3* borrowed, std::string shown_path);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Runs any number of statements that take no parameters.
  void Execute(const std::string& sql) const;

  // A statement with its parameters bound, before its first row.
  template <typename... Parameters>
  Statement Query(std::string_view sql, const Parameters&... parameters) const;

  // The first column of the first row, unless there is none or it is NULL.
  template <typename... Parameters>
  std::optional<int64_t> QueryInt(std::string_view sql, const Parameters&... parameters) const;

  // The first column of every row.
  [[nodiscard]] std::vector<std::string> QueryTexts(std::string_view sql) const;

  // Throws the connection's latest error unless `status` is `SQLITE_OK`.
  void Check(int status) const;
  // `how` follows the words "is damaged".
  [[noreturn]] void FailDamaged(std::string_view how = "") const;
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& shown_path() const { return shown_path_; }

 private:
  void Open(const char* name, int flags, const char* file_system);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string shown_path_;
};

class Statement {
 public:
  // Compiles the first statement of `sql`, and leaves what follows it in `rest`.
  Statement(const Connection& connection, std::string_view sql, std::string_view* rest = nullptr);

  // Rewinds, and sets the parameters from the first on.
  template <typename... Parameters>
  Statement& Bind(const Parameters&... parameters) {
    sqlite3_reset(handle());
    [[maybe_unused]] int index = 0;
    (BindAt(++index, parameters), ...);
    return *this;
  }

  // For a statement that gives no rows.
  template <typename... Parameters>
  void Run(const Parameters&... parameters) {
    Bind(parameters...).Step();
  }

  // Moves to the next row; false after the last.
  bool Step();

  // 0 for NULL. SQLite lets text into any column; if it is no number, this throws.
  [[nodiscard]] int64_t Int(int column) const {
    const int64_t value = sqlite3_column_int64(handle(), column);
    return value != 0 ? value : OptionalInt(column).value_or(0);
  }
  [[nodiscard]] std::optional<int64_t> OptionalInt(int column) const;
  // Text or a blob, empty for NULL. Valid until the next step.
  [[nodiscard]] std::string_view Bytes(int column) const;
  [[nodiscard]] std::string Text(int column) const { return std::string(Bytes(column)); }
  [[nodiscard]] Value Get(int column) const;

  void BindAt(int index, std::monostate null);
  void BindAt(int index, double real);
  void BindAt(int index, std::string_view text);
  void BindAt(int index, const Blob& blob);
  void BindAt(int index, std::integral auto integer) {
    connection_->Check(sqlite3_bind_int64(handle(), index, static_cast<int64_t>(integer)));
  }
  template <typename T>
  void BindAt(int index, const std::optional<T>& value) {
    value ? BindAt(index, *value) : BindAt(index, std::monostate());
  }

  // Null if the SQL held only comments and spaces.
  [[nodiscard]] sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  const Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// While one lives, SQLite keeps its lock on the file, and need not take it for each small query.
class ReadLock {
 public:
  explicit ReadLock(const Connection& connection) : row_(connection, "SELECT 1 FROM main.capture") {
    row_.Step();
  }

 private:
  Statement row_;
};

template <typename... Parameters>
Statement Connection::Query(std::string_view sql, const Parameters&... parameters) const {
  Statement statement(*this, sql);
  statement.Bind(parameters...);
  return statement;
}

template <typename... Parameters>
std::optional<int64_t> Connection::QueryInt(std::string_view sql,
                                            const Parameters&... parameters) const {
  Statement statement = Query(sql, parameters...);
  return statement.Step() ? statement.OptionalInt(0) : std::nullopt;
}

}  // namespace hookline::db
