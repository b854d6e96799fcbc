#pragma once

// What `execvp` does, except that it would hand a file that it cannot execute to the shell.

#include <string>

namespace hookline::recorder {

// The file that a command's first word names, by PATH if it has no slash. Throws `Error` if PATH
// has none.
std::string FindExecutable(const std::string& name);

// Throws `Error`, explaining the `errno` of an `execve`.
[[noreturn]] void FailToExecute(const std::string& path, int error);

}  // namespace hookline::recorder
