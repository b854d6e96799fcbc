#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hookline::stacks {

struct DecodedInstruction {
  uint64_t address = 0;
  std::string mnemonic;  // ".byte" for what could not be decoded.
  std::string operands;
};

// This machine's code, in Intel's syntax on x86-64. Throws `Error` if Capstone is not installed.
std::vector<DecodedInstruction> Disassemble(std::string_view code, uint64_t address);

}  // namespace hookline::stacks
