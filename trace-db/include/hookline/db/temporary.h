#pragma once

#include <functional>

#include "hookline/db/database.h"
#include "hookline/format/trace_writer.h"

namespace hookline::db {

// Imports the trace that `write` writes, into a file that has no name and ends with the result.
// `amend` may change tables after the importer has filled them, and before any is derived.
Database ImportTemporarily(const std::function<void(format::TraceWriter&)>& write,
                           const std::function<void(const Connection&)>& amend = nullptr,
                           const Progress& progress = nullptr);

}  // namespace hookline::db
