#include "schema_check.h"

#include <algorithm>
#include <map>

#include "file_kind.h"
#include "hookline/support/error.h"
#include "schema_sql.h"

namespace hookline::db {
namespace {

[[noreturn]] void Refuse(const Connection& connection, const std::string& cause) {
  connection.FailDamaged(fmt::format("or altered ({})", cause));
}

// SQLite itself misses a cut inside the last page. In WAL mode pages may also be in the log.
void CheckSize(const Connection& connection) {
  if (connection.QueryTexts("PRAGMA main.journal_mode") == std::vector<std::string>{"wal"}) return;
  const int64_t needed = connection.QueryInt("PRAGMA main.page_count").value_or(0) *
                         connection.QueryInt("PRAGMA main.page_size").value_or(0);
  // Through SQLite's own descriptor, since an import may have renamed the file by now.
  sqlite3_file* file = nullptr;
  connection.Check(
      sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_FILE_POINTER, &file));
  sqlite3_int64 size = needed;
  if (file->pMethods != nullptr) connection.Check(file->pMethods->xFileSize(file, &size));
  if (size < needed) Refuse(connection, fmt::format("cut short, at {} of {} bytes", size, needed));
}

// Each column's name and what it is. `table` is one of Hookline's own names.
std::map<std::string, std::string> ColumnsOf(const Connection& connection, std::string_view table) {
  std::map<std::string, std::string> columns;
  for (Statement row(connection, fmt::format("PRAGMA main.table_xinfo({})", table)); row.Step();) {
    const bool is_key = row.Int(5) != 0;
    const bool is_generated = row.Int(6) != 0;
    columns[row.Text(1)] =
        fmt::format("{}{}{}", is_generated ? "generated " : "",
                    row.Bytes(2).empty() ? "untyped" : row.Bytes(2), is_key ? " PRIMARY KEY" : "");
  }
  return columns;
}

void CheckTable(const Connection& connection, const Connection& model, const std::string& table) {
  Statement entry = connection.Query(
      "SELECT type, sql FROM main.sqlite_schema WHERE name = ? COLLATE NOCASE AND type != 'index'",
      table);
  if (!entry.Step()) Refuse(connection, fmt::format("the table {} is missing", table));
  if (entry.Bytes(1) == kVirtualZoneSql) return;
  if (!entry.Bytes(1).starts_with("CREATE TABLE ")) {
    Refuse(connection,
           fmt::format("{} is a {}", table, entry.Bytes(0) == "view" ? "view" : "virtual table"));
  }
  const auto found = ColumnsOf(connection, table);
  for (const auto& [name, kind] : ColumnsOf(model, table)) {
    const auto column = found.find(name);
    if (column == found.end()) {
      Refuse(connection, fmt::format("the column {}.{} is missing", table, name));
    }
    if (column->second != kind) {
      Refuse(connection, fmt::format("{}.{} is {}, not {}", table, name, column->second, kind));
    }
  }
}

// SQLite keeps each table's statement word for word.
bool HasTablesAsImported(const Connection& connection) {
  const std::vector<std::string> stored =
      connection.QueryTexts("SELECT sql FROM main.sqlite_schema WHERE type = 'table'");
  const auto is_stored = [&stored](std::string_view sql) {
    return std::ranges::find(stored, sql) != stored.end();
  };
  const std::string_view schema = kSchemaSql;
  for (size_t at = 0; (at = schema.find("\nCREATE TABLE ", at)) != std::string_view::npos;) {
    ++at;
    if (!is_stored(schema.substr(at, schema.find("\n);", at) + 2 - at))) return false;
  }
  return is_stored(kVirtualZoneSql);
}

// Users may add columns. Building the model takes longer than most queries do.
void CheckTables(const Connection& connection) {
  if (HasTablesAsImported(connection)) return;
  const Connection model(connection.shown_path());
  model.Execute(fmt::format("BEGIN; {}; {}", kSchemaSql, kZoneSql));
  for (const std::string& table :
       model.QueryTexts("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    CheckTable(connection, model, table);
  }
}

}  // namespace

void LoadSchemaWithinLimit(const Connection& connection) {
  // Reading an entry takes SQLite 7 steps.
  constexpr int kMostSteps = 70'000;
  sqlite3_progress_handler(connection.handle(), kMostSteps, [](void*) { return 1; }, nullptr);
  const int status = sqlite3_exec(connection.handle(), "SELECT 1 FROM main.sqlite_schema LIMIT 1",
                                  nullptr, nullptr, nullptr);
  sqlite3_progress_handler(connection.handle(), 0, nullptr, nullptr);
  if (status == SQLITE_INTERRUPT) Refuse(connection, "it has 10,000 tables, views or more");
  connection.Check(status);
}

void CheckSchema(const Connection& connection) {
  const int64_t version = connection.QueryInt("PRAGMA main.user_version").value_or(0);
  if (version > kDatabaseVersion) {
    Fail("{} has database format {}, newer than the {} that this Hookline reads; upgrade Hookline",
         connection.shown_path(), version, kDatabaseVersion);
  }
  if (version < kDatabaseVersion) {
    Fail(
        "{} has database format {}, older than the {} that this Hookline reads; import its trace "
        "again",
        connection.shown_path(), version, kDatabaseVersion);
  }
  CheckSize(connection);
  for (const std::string& name : connection.QueryTexts(
           "SELECT name FROM main.sqlite_schema WHERE type = 'trigger' COLLATE NOCASE LIMIT 1")) {
    Refuse(connection, fmt::format("it has a trigger, {}", name));
  }

  CheckTables(connection);
  if (connection.QueryInt(R"(
        SELECT count(*) = 1 AND typeof(ts) || typeof(dur) || typeof(zones) = 'integerintegerinteger'
        FROM (SELECT * FROM main.capture LIMIT 2))") != 1) {
    Refuse(connection, "capture is not one row of numbers");
  }
}

}  // namespace hookline::db
