#pragma once

#include "sqlite.h"

namespace hookline::db {

// `zone_state` and `frame_state`. They are not in the file, where a view of `zone` would stop other
// SQLite clients from altering any table.
void AddStateViews(const Connection& connection);

}  // namespace hookline::db
