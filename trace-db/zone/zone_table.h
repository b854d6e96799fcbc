#pragma once

#include "sqlite.h"

namespace hookline::db {

// Adds `hookline_zone`, the module that presents the chunks as the table `zone`.
void RegisterZoneModule(Connection& connection);

}  // namespace hookline::db
