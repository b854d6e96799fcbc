#include <string>

#include "file_kind.h"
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
  std::string header(kFileHeaderBytes, '\0');
  header.resize(File::OpenForReading(path).ReadAt(0, header));
  return KindOfHeader(header);
}

}  // namespace hookline::db
