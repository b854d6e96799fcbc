#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "hookline/stacks/symbols.h"
#include "probes/linkage.h"

namespace hookline::recorder {

struct CodeRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  [[nodiscard]] bool Holds(uint64_t address) const { return address >= begin && address < end; }
};

// A compiler moves a function's unlikely blocks into one of these.
inline bool IsColdPart(const stacks::Symbol& symbol) {
  return symbol.name.find(".cold") != std::string::npos;
}

// Where a file's functions lie, by its symbols or else its unwind tables, and what those tables
// say of the stack. It must not outlive its arguments.
class CodeMap {
 public:
  CodeMap(const stacks::CodeFile& code, const std::vector<stacks::Symbol>& symbols);

  // The function, or the detached part of one. Nothing for the linker's stubs.
  [[nodiscard]] std::optional<CodeRange> RangeAt(uint64_t address) const;
  // Whether an exception may resume in this function.
  [[nodiscard]] bool HasLandingPads(uint64_t address) const;
  // True only if the tables show that the return address is not on top of the stack here.
  [[nodiscard]] bool HasFrameAt(uint64_t address) const;

  [[nodiscard]] const Linkage& linkage() const {
    return linkage_ ? *linkage_ : linkage_.emplace(code_);
  }
  [[nodiscard]] const stacks::CodeFile& code() const { return code_; }
  [[nodiscard]] const std::vector<stacks::Symbol>& symbols() const { return symbols_; }

 private:
  struct Described {
    CodeRange range;
    bool has_landing_pads;
  };

  void ReadUnwindTable(std::string_view table, uint64_t address);
  [[nodiscard]] const Described* DescribedAt(uint64_t address) const;

  const stacks::CodeFile& code_;
  const std::vector<stacks::Symbol>& symbols_;
  stacks::ElfHandle elf_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> rules_;
  std::vector<Described> described_;  // By address.
  std::vector<CodeRange> stubs_;
  mutable std::optional<Linkage> linkage_;  // Few functions need it.
};

}  // namespace hookline::recorder
