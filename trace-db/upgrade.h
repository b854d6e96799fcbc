#pragma once

#include "hookline/db/database.h"

namespace hookline::db {

// Gives a database of an earlier format the tables that it lacks, as temporary ones.
void AddNewerTables(const Database& database);

// `zone_state` and `frame_state`. They are not in the file, where a view of `zone` would stop other
// SQLite clients from altering any table.
void AddStateViews(const Connection& connection);

}  // namespace hookline::db
