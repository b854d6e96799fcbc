#include "sqlite.h"

#include <utility>

#include "hookline/support/error.h"

namespace hookline::db {
namespace {

// The file may come from anyone. This follows https://sqlite.org/security.html, but for the limits
// that would bind only the user's own queries.
void Distrust(const Connection& connection) {
  sqlite3* const handle = connection.handle();
  connection.Check(sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  connection.Check(sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
  connection.Check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr));
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, 128 << 20);
  sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, 16 << 20);
  connection.Execute("PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0");
}

}  // namespace

Connection::Connection(const std::filesystem::path& path, Access access, std::string shown_path)
    : Connection(nullptr, std::move(shown_path)) {
  // SQLite would read a relative name that starts with `file:` as a URI.
  const std::filesystem::path name = "." / path;
  if (access == Access::kBuild) {
    // A file being built has its own lock, with which SQLite's would collide on NFS.
    Open(name.c_str(), SQLITE_OPEN_READWRITE, "unix-none");
  } else {
    Open(name.c_str(), SQLITE_OPEN_READONLY, nullptr);
    Distrust(*this);
  }
}

Connection::Connection(std::string shown_path) : Connection(nullptr, std::move(shown_path)) {
  Open("", SQLITE_OPEN_READWRITE, nullptr);
}

Connection::Connection(sqlite3* borrowed, std::string shown_path)
    : handle_(borrowed, [](sqlite3*) { return SQLITE_OK; }), shown_path_(std::move(shown_path)) {}

void Connection::Open(const char* name, int flags, const char* file_system) {
  // Counting takes a mutex for each allocation. It is too late if another library uses SQLite.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(name, &handle, flags | SQLITE_OPEN_NOMUTEX, file_system);
  handle_ = {handle, sqlite3_close_v2};
  Check(status);
}

void Connection::Execute(const std::string& sql) const {
  Check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::vector<std::string> Connection::QueryTexts(std::string_view sql) const {
  std::vector<std::string> texts;
  for (Statement row(*this, sql); row.Step();) texts.push_back(row.Text(0));
  return texts;
}

void Connection::FailDamaged(std::string_view how) const {
  Fail("{} is damaged{}{}; import its trace again", shown_path_, how.empty() ? "" : " ", how);
}

void Connection::Check(int status) const {
  const auto cause = [this] { return sqlite3_errmsg(handle()); };
  switch (status) {
    case SQLITE_OK:
      return;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      FailDamaged(fmt::format("or cut short ({})", cause()));
    case SQLITE_READONLY:
      if (sqlite3_extended_errcode(handle()) == SQLITE_READONLY_DIRECTORY) {
        Fail("{} is in WAL mode, which SQLite cannot read in a read-only folder; copy it elsewhere",
             shown_path_);
      }
      if (sqlite3_extended_errcode(handle()) == SQLITE_READONLY_ROLLBACK) {
        Fail("{} has half a change in its -journal file; open it once in sqlite3 to undo that",
             shown_path_);
      }
      Fail("{} is opened read-only; CREATE TEMP TABLE gives a table to write in", shown_path_);
    case SQLITE_IOERR:
      // Unlike `sqlite3_system_errno`, this also knows of a failed commit.
      sqlite3_file_control(handle(), "main", SQLITE_FCNTL_LAST_ERRNO, &errno);
      if (errno != 0) FailWithErrno("{}: {}", shown_path_, cause());
      [[fallthrough]];
    default:
      // The `zone` table's own errors pass through SQLite, and already name the file.
      if (std::string_view(cause()).starts_with(shown_path_ + ' ')) Fail("{}", cause());
      Fail("{}: {}", shown_path_, cause());
  }
}

Statement::Statement(const Connection& connection, std::string_view sql, std::string_view* rest)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  const char* tail = nullptr;
  connection.Check(sqlite3_prepare_v2(connection.handle(), sql.data(), static_cast<int>(sql.size()),
                                      &handle, &tail));
  handle_.reset(handle);
  if (rest != nullptr) *rest = sql.substr(tail - sql.data());
}

bool Statement::Step() {
  const int status = sqlite3_step(handle());
  if (status != SQLITE_ROW && status != SQLITE_DONE) connection_->Check(status);
  return status == SQLITE_ROW;
}

std::optional<int64_t> Statement::OptionalInt(int column) const {
  const int type = sqlite3_column_type(handle(), column);
  if (type == SQLITE_NULL) return std::nullopt;
  if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
    connection_->FailDamaged(
        fmt::format("({} is not a number)", sqlite3_column_name(handle(), column)));
  }
  return sqlite3_column_int64(handle(), column);
}

std::string_view Statement::Bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle(), column));
  if (bytes == nullptr) return "";
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(handle(), column))};
}

Value Statement::Get(int column) const {
  switch (sqlite3_column_type(handle(), column)) {
    case SQLITE_INTEGER:
      return Int(column);
    case SQLITE_FLOAT:
      return sqlite3_column_double(handle(), column);
    case SQLITE_TEXT:
      return Text(column);
    case SQLITE_BLOB:
      return Blob{Text(column)};
    default:
      return {};
  }
}

void Statement::BindAt(int index, std::monostate /*null*/) {
  connection_->Check(sqlite3_bind_null(handle(), index));
}

void Statement::BindAt(int index, double real) {
  connection_->Check(sqlite3_bind_double(handle(), index, real));
}

void Statement::BindAt(int index, std::string_view text) {
  // A null pointer would bind NULL.
  connection_->Check(sqlite3_bind_text64(handle(), index, text.empty() ? "" : text.data(),
                                         text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::BindAt(int index, const Blob& blob) {
  connection_->Check(
      sqlite3_bind_blob64(handle(), index, blob.bytes.data(), blob.bytes.size(), SQLITE_TRANSIENT));
}

}  // namespace hookline::db
