// The host's files, as SQLite's only file system and as what `Database::Open` opens.
#include "files.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <string_view>

#include "hookline/db/database.h"
#include "hookline/support/error.h"
#include "host.h"
#include "open_database.h"

namespace hookline {
namespace {

struct HostFile : sqlite3_file {
  int number;
};

int NumberOf(sqlite3_file* file) { return static_cast<HostFile*>(file)->number; }

int Read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  const size_t count = engine::ReadFile(NumberOf(file), static_cast<double>(offset), bytes, size);
  std::memset(static_cast<char*>(bytes) + count, 0, size - count);
  return std::cmp_equal(count, size) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

// Being immutable, a file is never written, locked or looked at for a journal.
constexpr sqlite3_io_methods kFileMethods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = Read,
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          *size = static_cast<sqlite3_int64>(engine::FileSize(NumberOf(file)));
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; }};

int Open(sqlite3_vfs* /*system*/, const char* name, sqlite3_file* file, int /*flags*/,
         int* granted_flags) {
  file->pMethods = nullptr;
  const std::string_view path = name != nullptr ? name : "";
  if (path != "/0" && path != "/1") return SQLITE_CANTOPEN;
  *static_cast<HostFile*>(file) = {{&kFileMethods}, path[1] - '0'};
  if (granted_flags != nullptr) *granted_flags = SQLITE_OPEN_READONLY;
  return SQLITE_OK;
}

constinit sqlite3_vfs file_system = {
    .iVersion = 1,
    .szOsFile = sizeof(HostFile),
    .mxPathname = 64,
    .zName = "host",
    .xOpen = Open,
    .xAccess =
        [](sqlite3_vfs*, const char*, int, int* exists) {
          *exists = 0;
          return SQLITE_OK;
        },
    .xFullPathname =
        [](sqlite3_vfs*, const char* name, int size, char* full) {
          sqlite3_snprintf(size, full, "%s", name);
          return SQLITE_OK;
        },
    .xRandomness =
        [](sqlite3_vfs*, int size, char* bytes) {
          arc4random_buf(bytes, size);
          return size;
        },
    .xCurrentTime =
        [](sqlite3_vfs*, double* julian_day) {
          *julian_day = 2440587.5 + (static_cast<double>(std::time(nullptr)) / 86400);
          return SQLITE_OK;
        }};

}  // namespace

std::filesystem::path engine::PathOf(int file, const std::string& title) {
  return std::to_string(file) + title;
}

db::Database db::Database::Open(const std::filesystem::path& path,
                                const ImportOptions& /*options*/) {
  const std::string number = path.string().substr(0, 1);
  const std::string title = path.string().substr(1);
  std::string header(kFileHeaderBytes, '\0');
  header.resize(engine::ReadFile(number[0] - '0', 0, header.data(), header.size()));
  const FileKind kind = KindOfHeader(header);
  if (kind == FileKind::kTrace || header.starts_with('{') || header.starts_with('[')) {
    Fail(
        "{} is a trace, and this page opens databases; run `hookline view` on it, or "
        "`hookline import` to get a .db",
        title);
  }
  RequireCapture(kind, title);
  return {OpenDatabase("/" + number, title), nullptr};
}

}  // namespace hookline

extern "C" int sqlite3_os_init() { return sqlite3_vfs_register(&hookline::file_system, 1); }
extern "C" int sqlite3_os_end() { return SQLITE_OK; }
