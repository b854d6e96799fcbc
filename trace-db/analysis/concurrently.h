#pragma once

#include <functional>

namespace hookline::db {

// On two threads. The viewer's engine, which has one, defines it otherwise.
void RunConcurrently(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace hookline::db
