#pragma once

#include <vector>

#include "command.h"

namespace hookline::cli {

Command CtlCommand();
Command FlagsCommand();
Command RecordCommand();
Command ImportCommand();
Command ReportCommand();
Command QueryCommand();
Command CheckCommand();

// In the order that the help lists them.
inline std::vector<Command> AllCommands() {
  return {FlagsCommand(),  RecordCommand(), CtlCommand(),  ImportCommand(),
          ReportCommand(), QueryCommand(),  CheckCommand()};
}

}  // namespace hookline::cli
