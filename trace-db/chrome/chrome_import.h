#pragma once

// Imports Chrome's Trace Event Format, by way of a temporary trace. docs/exports.md has the rules.

#include <filesystem>

#include "import/build_database.h"

namespace hookline::db::chrome {

// Whether the file, gzipped or not, begins a JSON list or object.
bool StartsLikeJson(const std::filesystem::path& path);

// As `db::BuildDatabase`, for a source that is JSON.
void BuildDatabase(const ImportSource& source, const ImportOptions& options,
                   const PendingFile& file);

}  // namespace hookline::db::chrome
