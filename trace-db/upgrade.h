#pragma once

#include "hookline/db/database.h"

namespace hookline::db {

// Gives a database of an earlier format the tables that it lacks, as temporary ones.
void AddNewerTables(const Database& database);

// `zone_state` and `frame_state`, in the schema `main` or `temp`.
void AddStateViews(const Connection& connection, std::string_view schema);

}  // namespace hookline::db
