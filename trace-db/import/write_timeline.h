#pragma once

#include <functional>

#include "sqlite.h"

namespace hookline::db {

// Fills `track` and `track_node` from the other tables. `now_and_then` cancels by throwing.
void WriteTimeline(const Connection& connection, const std::function<void()>& now_and_then);

}  // namespace hookline::db
