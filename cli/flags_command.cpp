#include <cstdio>
#include <memory>

#include "commands.h"
#include "hookline/toolchain/flag.h"
#include "hookline/toolchain/installed.h"

namespace hookline::cli {

Command FlagsCommand() {
  const auto options = std::make_shared<toolchain::FlagOptions>();
  return {
      .name = "flags",
      .summary = "Print the one flag that instruments a program",
      .details =
          "Give it to Clang both when compiling and when linking:\n"
          "  clang++ -O2 $(hookline flags) game.cpp -o game\n"
          "  make CC=clang CFLAGS=\"-O2 $(hookline flags)\" LDFLAGS=\"$(hookline flags)\"",
      .options = {{"--compiler", "COMMAND",
                   "Check that this compiler suits, and target its machine", &options->compiler},
                  {"--filter", "FILE", "Rules, one a line: include SEL, exclude SEL or auto SEL",
                   [options](const std::string& path) { options->filter = path; }},
                  {"--all-functions", "", "Also guard small functions without loops or calls",
                   &options->all_functions}},
      .run = [options] {
        options->prefix = toolchain::OwnPrefix();
        std::puts(toolchain::MakeFlag(*options).c_str());
        return 0;
      }};
}

}  // namespace hookline::cli
