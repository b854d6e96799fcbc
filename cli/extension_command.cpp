#include "commands.h"
#include "hookline/support/error.h"
#include "hookline/toolchain/flag.h"
#include "text_table.h"

namespace hookline::cli {

Command ExtensionCommand() {
  return {.name = "extension",
          .summary = "Print the path of the SQLite extension that reads the zone table",
          .details = R"help(Load it after opening a database that hookline import made:
  sqlite3 -cmd ".load '$(hookline extension)'" run.db)help",
          .run = [] {
            const std::filesystem::path path = toolchain::OwnPrefix() / "lib/hookline_sqlite.so";
            if (!exists(path)) Fail("{} is missing; install Hookline again", path.string());
            Print(path.string() + '\n');
            return 0;
          }};
}

}  // namespace hookline::cli
