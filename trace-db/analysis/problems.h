#pragma once

#include "sqlite.h"

namespace hookline::db {

// Fills `problem`. Every other table must be complete.
void FindProblems(const Connection& connection);

}  // namespace hookline::db
