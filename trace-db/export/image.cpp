#include "hookline/db/image.h"

#include <algorithm>
#include <utility>

#include "hookline/support/error.h"
#include "sqlite.h"

namespace hookline::db {

DatabaseImage::DatabaseImage(Database&& database)
    : owned_(std::move(database)), database_(*owned_) {
  FindFile();
}

DatabaseImage::DatabaseImage(const Database& database) : database_(database) { FindFile(); }

void DatabaseImage::FindFile() {
  const Connection& connection = database_.connection();
  if (connection.QueryTexts("PRAGMA main.journal_mode").at(0) == "wal") {
    Fail("{} is in WAL mode, so it is not all in one file; in sqlite3, run {}",
         connection.shown_path(), "PRAGMA journal_mode = DELETE");
  }
  connection.Check(
      sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_FILE_POINTER, &file_));
  sqlite3_int64 size_bytes = 0;
  connection.Check(file_->pMethods->xFileSize(file_, &size_bytes));
  size_bytes_ = size_bytes;
}

void DatabaseImage::ReadAt(uint64_t offset, std::span<char> buffer) const {
  constexpr size_t kLargestPageBytes = 1 << 16;  // SQLite's files read no more at once.
  const std::scoped_lock lock(mutex_);
  for (size_t done = 0; done < buffer.size(); done += kLargestPageBytes) {
    const size_t count = std::min(kLargestPageBytes, buffer.size() - done);
    if (file_->pMethods->xRead(file_, &buffer[done], static_cast<int>(count), offset + done) !=
        SQLITE_OK) {
      Fail("cannot read {}; was it changed while in use?", database_.connection().shown_path());
    }
  }
}

}  // namespace hookline::db
