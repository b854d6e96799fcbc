#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "hookline/format/system_records.h"
#include "hookline/stacks/code_file.h"

namespace hookline::stacks {

// What a file's DWARF says about an address. It must not outlive the file.
class SourceIndex {
 public:
  explicit SourceIndex(const File& file);

  // The function, then each that is inlined there. Without debug information, one empty frame.
  std::vector<format::SourceFrame> FramesAt(uint64_t address);
  // Only the innermost file and line.
  format::SourceFrame LineAt(uint64_t address);
  // Whether the function here is also inlined somewhere in its own unit.
  bool HasInlinedCopies(uint64_t address);

 private:
  struct Extent {
    uint64_t begin;
    uint64_t end;
    Dwarf_Die die;
  };
  using Extents = std::vector<Extent>;

  static void AddExtents(Dwarf_Die die, Extents& extents);
  static void AddFunctions(Dwarf_Die scope, Extents& extents);
  static std::optional<Dwarf_Die> Find(const Extents& extents, uint64_t address);
  const Extents& FunctionsOf(Dwarf_Die unit);

  ElfHandle elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  // libdw's own search needs .debug_aranges, which Clang leaves out, and then reads a whole unit
  // for each address.
  Extents units_;
  std::unordered_map<Dwarf_CU*, Extents> functions_;
  std::unordered_map<Dwarf_CU*, std::unordered_set<const void*>> inlined_origins_;
};

}  // namespace hookline::stacks
