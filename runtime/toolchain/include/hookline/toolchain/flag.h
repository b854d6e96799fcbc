#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace hookline::toolchain {

struct FlagOptions {
  std::filesystem::path prefix;  // Holds lib/hookline and include/hookline.
  // A command, perhaps of several words. If given, it is checked and decides the target machine.
  std::optional<std::string> compiler;
  std::optional<std::filesystem::path> filter;
  bool all_functions = false;
};

// The one compiler flag, `@FILE`. Writes its files into the user's cache, in a folder named after
// all that affects the code: so the flag changes, and build tools and ccache notice, when that
// does.
std::string MakeFlag(const FlagOptions& options);

// Compiles and links with the flag. Throws `Error`, with the cause, if that does not work.
void TryFlag(const std::filesystem::path& prefix, const std::string& compiler);

}  // namespace hookline::toolchain
