#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "hookline/stacks/source_index.h"
#include "symbol_table.h"

namespace hookline::stacks {

// The names, lines and instructions of one file, which it must not outlive.
class CodeReader {
 public:
  explicit CodeReader(const CodeFile& code);

  // The function, then each that is inlined there.
  std::vector<format::SourceFrame> FramesAt(uint64_t address);
  // Once for each function.
  std::optional<format::Disassembly> DisassemblyAround(uint64_t address);

  [[nodiscard]] SourceIndex& source() { return source_; }

 private:
  [[nodiscard]] std::pair<uint64_t, size_t> Fingerprint() const;

  const CodeFile& code_;
  std::pair<uint64_t, size_t> fingerprint_;
  std::optional<File> debug_file_;
  SymbolTable symbols_;
  SourceIndex source_;
  std::set<uint64_t> disassembled_;
};

}  // namespace hookline::stacks
