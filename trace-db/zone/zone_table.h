#pragma once

#include "sqlite.h"

namespace hookline::db {

// The columns of `zone`, whether it is virtual or plain.
inline constexpr const char* kZoneColumnsSql = R"((
  id INTEGER PRIMARY KEY, thread_id INTEGER, function_id INTEGER, name TEXT, ts INTEGER,
  dur INTEGER, self_dur INTEGER, depth INTEGER, parent_id INTEGER, unfinished INTEGER))";

// Adds `hookline_zone`, the module that presents the chunks as the table `zone`.
void RegisterZoneModule(Connection& connection);

}  // namespace hookline::db
