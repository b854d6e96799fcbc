#pragma once

#include <string>

namespace hookline::toolchain {

struct Compiler {
  int clang_major;
  std::string machine;  // "x86_64" or "aarch64".
};

// Runs the compiler to ask. Throws `Error` unless it is a Clang for a supported machine.
Compiler Identify(const std::string& command);

}  // namespace hookline::toolchain
