#pragma once

#include <functional>

#include "sqlite.h"

namespace hookline::db {

// Fills `heap_site` and `heap_level` from `heap_chunk`. `now_and_then` may cancel by throwing.
void SummariseHeaps(const Connection& connection, const std::function<void()>& now_and_then);

}  // namespace hookline::db
