#pragma once

#include <vector>

#include "command.h"

namespace hookline::cli {

Command FlagsCommand();
Command RecordCommand();

// In the order that the help lists them.
inline std::vector<Command> AllCommands() { return {FlagsCommand(), RecordCommand()}; }

}  // namespace hookline::cli
