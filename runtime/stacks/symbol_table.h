#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hookline/stacks/symbols.h"

namespace hookline::stacks {

// The symbols of one type in some files, which it must not outlive. Names stay in the files until
// they are asked for, since they are most of a C++ program's table.
class SymbolTable {
 public:
  SymbolTable(const CodeFile& code, const std::optional<File>& debug_file, int type = STT_FUNC);

  // The best known of those that hold the address.
  [[nodiscard]] std::optional<Symbol> At(uint64_t address) const;
  // By address. The best known of aliases is first.
  [[nodiscard]] std::vector<Symbol> All() const;

 private:
  struct Entry {
    uint64_t address;
    uint32_t size;
    uint32_t name;  // As if all tables of strings stood in a row.
  };
  struct Strings {
    const File* file;
    uint64_t offset;
    uint64_t size;
  };

  void Add(const File& file, int type);
  [[nodiscard]] std::string NameOf(const Entry& entry) const;
  [[nodiscard]] std::vector<Symbol> Ranked(std::span<const Entry> entries) const;

  std::vector<Entry> entries_;  // By address.
  std::vector<Strings> strings_;
  uint64_t string_bytes_ = 0;
};

}  // namespace hookline::stacks
