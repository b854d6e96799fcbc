#pragma once

#include "hookline/db/database.h"

namespace hookline::db {

// Gives a database of an earlier format the tables that it lacks, as temporary ones.
void AddNewerTables(const Database& database);

}  // namespace hookline::db
