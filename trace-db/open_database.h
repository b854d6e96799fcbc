#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "file_kind.h"
#include "sqlite.h"

namespace hookline::db {

// Read-only, with its schema checked and `zone` ready.
std::unique_ptr<Connection> OpenDatabase(const std::filesystem::path& path,
                                         const std::filesystem::path& shown_path);

// Throws, saying what the file is instead, unless it is a trace or a database.
void RequireCapture(FileKind kind, std::string_view shown_path);

}  // namespace hookline::db
