#pragma once

#include <vector>

#include "command.h"

namespace hookline::cli {

// In the order that the help lists them.
inline std::vector<Command> AllCommands() { return {}; }

}  // namespace hookline::cli
