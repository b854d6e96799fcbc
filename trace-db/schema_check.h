#pragma once

// A database may come from anyone, and Hookline's own queries must mean the same on it.

#include "sqlite.h"

namespace hookline::db {

// The check knows the `zone` table by this text, so the import must use it word for word.
inline constexpr const char* kVirtualZoneSql = "CREATE VIRTUAL TABLE zone USING hookline_zone";

// Has SQLite read the schema, unless it is absurdly large. Replaces the progress handler.
void LoadSchemaWithinLimit(const Connection& connection);

// Throws unless the file is whole, of the current format, and each of Hookline's tables is a real
// table of the right shape. Tables, views and indexes that a user has added are left alone.
void CheckSchema(const Connection& connection);

}  // namespace hookline::db
