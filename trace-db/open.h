#pragma once

#include <filesystem>
#include <memory>

#include "hookline/db/import.h"
#include "sqlite.h"

namespace hookline::db {

// A read-only connection to the database at `path`, or to a current import of the trace there.
std::unique_ptr<Connection> OpenCapture(const std::filesystem::path& path,
                                        const ImportOptions& options);

}  // namespace hookline::db
