#include "file_kind.h"

#include <endian.h>

#include <cstring>
#include <string>

#include "hookline/format/trace_reader.h"
#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline::db {

FileKind KindOfFile(const std::filesystem::path& path) {
  // Checked before opening, which would wait for ever on a pipe.
  std::error_code ignored;
  if (const auto status = std::filesystem::status(path, ignored);
      exists(status) && !is_regular_file(status)) {
    Fail("{} is {}", path.string(), is_directory(status) ? "a folder" : "not a regular file");
  }
  constexpr size_t kApplicationIdOffset = 68;
  uint32_t application_id = 0;
  std::string header(kApplicationIdOffset + sizeof application_id, '\0');
  if (File::OpenForReading(path).ReadAt(0, header) == 0) return FileKind::kEmpty;
  if (format::StartsLikeTrace(header)) return FileKind::kTrace;
  if (!header.starts_with("SQLite format 3")) return FileKind::kOther;
  std::memcpy(&application_id, &header[kApplicationIdOffset], sizeof application_id);
  return be32toh(application_id) == kApplicationId ? FileKind::kDatabase
                                                   : FileKind::kForeignDatabase;
}

}  // namespace hookline::db
