#include "open_database.h"

#include "hookline/format/magic.h"
#include "hookline/support/error.h"
#include "schema_check.h"
#include "zone/zone_table.h"

namespace hookline::db {

std::unique_ptr<Connection> OpenDatabase(const std::filesystem::path& path,
                                         const std::filesystem::path& shown_path) {
  auto connection = std::make_unique<Connection>(path, Connection::Access::kRead, shown_path);
  LoadSchemaWithinLimit(*connection);
  CheckSchema(*connection);
  RegisterZoneModule(*connection);
  return connection;
}

FileKind KindOfHeader(std::string_view header) {
  if (header.empty()) return FileKind::kEmpty;
  if (format::StartsLikeTrace(header)) return FileKind::kTrace;
  if (!header.starts_with("SQLite format 3")) return FileKind::kOther;
  uint32_t application_id = 0;  // Big-endian.
  for (const char byte : header.substr(0, kFileHeaderBytes)) {
    application_id = (application_id << 8) | static_cast<uint8_t>(byte);
  }
  return application_id == kApplicationId ? FileKind::kDatabase : FileKind::kForeignDatabase;
}

void RequireCapture(FileKind kind, std::string_view shown_path) {
  if (kind == FileKind::kEmpty) Fail("{} is empty", shown_path);
  if (kind == FileKind::kForeignDatabase) {
    Fail("{} is an SQLite database, but Hookline did not make it", shown_path);
  }
  if (kind == FileKind::kOther) {
    Fail("{} is neither a Hookline trace (.hlt), a Hookline database (.db) nor Chrome trace JSON",
         shown_path);
  }
}

}  // namespace hookline::db
