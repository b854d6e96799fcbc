#pragma once

#include <cstdint>

#include "hookline/db/database.h"
#include "hookline/db/scope.h"

namespace hookline::db {

// A capture of its own, in a file without a name, that holds only the scope's time. Times and ids
// of frames stay as they were. Frames bring every thread unless the scope names some, and those
// chosen by id or as the slowest bring typical ones too, so that `Why` can compare.
Database Excerpt(
    const Database& database, const Scope& scope, const Progress& progress = [](double) {});

// What its zones alone will take at least, found without reading any.
uint64_t LeastExcerptBytes(const Database& database, const Scope& scope);

}  // namespace hookline::db
