#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace hookline::db {

// SQLite keeps both in its file header, as `application_id` and `user_version`.
inline constexpr uint32_t kApplicationId = 0x484b4c4e;  // "HKLN"
inline constexpr uint32_t kDatabaseVersion = 4;

enum class FileKind : uint8_t { kEmpty, kTrace, kDatabase, kForeignDatabase, kOther };

// Up to the end of SQLite's `application_id`.
inline constexpr size_t kFileHeaderBytes = 72;

// Judges by the first bytes, never by the name.
FileKind KindOfHeader(std::string_view header);
// Throws unless `path` is a readable regular file.
FileKind KindOfFile(const std::filesystem::path& path);

}  // namespace hookline::db
