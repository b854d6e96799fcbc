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
Command ProfileCommand();
Command HotCommand();
Command WhyCommand();
Command DiffCommand();
Command ViewCommand();
Command ExportCommand();
Command ExtensionCommand();
Command DoctorCommand();

// In the order that the help lists them.
inline std::vector<Command> AllCommands() {
  return {FlagsCommand(), RecordCommand(),  CtlCommand(),    ImportCommand(),    ReportCommand(),
          WhyCommand(),   ProfileCommand(), HotCommand(),    DiffCommand(),      QueryCommand(),
          CheckCommand(), ViewCommand(),    ExportCommand(), ExtensionCommand(), DoctorCommand()};
}

}  // namespace hookline::cli
