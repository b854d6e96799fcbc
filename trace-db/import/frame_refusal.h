#pragma once

#include <optional>
#include <string>

#include "hookline/selector/selector.h"
#include "sqlite.h"

namespace hookline::db {

// Why the functions that `selector` matches cannot mark frames, and what to do; nothing if they
// can.
std::optional<std::string> FrameRefusal(const Connection& connection, const Selector& selector);

}  // namespace hookline::db
