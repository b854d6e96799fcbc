#pragma once

#include <cstdint>
#include <filesystem>

namespace hookline::db {

// SQLite keeps both in its file header, as `application_id` and `user_version`.
inline constexpr uint32_t kApplicationId = 0x484b4c4e;  // "HKLN"
inline constexpr uint32_t kDatabaseVersion = 2;

enum class FileKind : uint8_t { kEmpty, kTrace, kDatabase, kForeignDatabase, kOther };

// Judges by the first bytes, never by the name. Throws unless `path` is a readable regular file.
FileKind KindOfFile(const std::filesystem::path& path);

}  // namespace hookline::db
