#include "commands.h"
#include "hookline/support/error.h"
#include "hookline/toolchain/installed.h"
#include "terminal.h"

namespace hookline::cli {

Command ExtensionCommand() {
  return {.name = "extension",
          .summary = "Print the path of the SQLite extension that reads the zone table",
          .details = R"help(Load it after opening a database that hookline import made:
  sqlite3 -cmd ".load '$(hookline extension)'" run.db)help",
          .run = [] {
            const std::filesystem::path path = toolchain::SqliteExtension();
            if (!exists(path)) Fail("{} is missing; install Hookline again", path.string());
            Print(path.string() + '\n');
            return 0;
          }};
}

}  // namespace hookline::cli
