#pragma once

#include <string>
#include <vector>

namespace hookline::toolchain {

struct Compiler {
  int clang_major;
  std::string machine;  // "x86_64" or "aarch64".
};

struct CompilerRun {
  bool succeeded;
  std::string output;  // Both streams.

  [[nodiscard]] std::string FirstLine() const { return output.substr(0, output.find('\n')); }
};

// `command` may have several words. Throws `Error` if it cannot be started.
CompilerRun RunCompiler(const std::string& command, const std::vector<std::string>& arguments);

// Runs the compiler to ask. Throws `Error` unless it is a Clang for a supported machine.
Compiler Identify(const std::string& command);

}  // namespace hookline::toolchain
