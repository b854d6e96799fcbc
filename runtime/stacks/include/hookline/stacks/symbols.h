#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hookline/stacks/code_file.h"

namespace hookline::stacks {

struct Symbol {
  uint64_t address = 0;
  uint64_t size = 0;
  std::string name;
};

// The separate debug file on this machine, found by build id or by `.gnu_debuglink`.
std::optional<File> FindDebugFile(const CodeFile& code);

// The file into which `dwz` has moved part of this one's debug information.
std::optional<File> FindDebugSupplement(const File& file);

// The functions of a file and of its debug file, by address. The best known of aliases is first.
std::vector<Symbol> ReadSymbols(const CodeFile& code, const std::optional<File>& debug_file);

// Its ifuncs. Each symbol is the code that picks a function, and not that function.
std::vector<Symbol> ReadIndirectSymbols(const CodeFile& code);

// Null if none of them holds the address.
const Symbol* SymbolAt(const std::vector<Symbol>& symbols, uint64_t address);

}  // namespace hookline::stacks
