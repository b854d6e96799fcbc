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

class DebugImage;

// What a file's DWARF says about an address. It reads a compilation unit at a time and keeps only a
// few, so ask in order of address. It must not outlive the file.
class SourceIndex {
 public:
  // What it keeps, besides the unit in hand.
  static constexpr size_t kMostHeldBytes = 4 << 20;

  explicit SourceIndex(const File& file);
  ~SourceIndex();

  // The function, then each that is inlined there. Without debug information, one empty frame.
  std::vector<format::SourceFrame> FramesAt(uint64_t address);
  // Only the innermost file and line.
  format::SourceFrame LineAt(uint64_t address);
  // Whether the function here is also inlined somewhere in its own unit.
  bool HasInlinedCopies(uint64_t address);

  // Of the units that it has read; an estimate.
  [[nodiscard]] size_t held_bytes() const;
  void ForgetUnits();
  // Why it knows nothing although the file has DWARF.
  [[nodiscard]] const std::string& failure() const;

 private:
  template <typename Entry>
  struct Extent {
    uint64_t begin;
    uint64_t end;
    Entry entry;
  };
  struct Unit {
    Dwarf_Die die{};
    std::vector<Extent<Dwarf_Die>> functions;
    std::optional<std::unordered_set<const void*>> inlined_origins;
  };

  std::optional<Dwarf_Die> NextUnit();
  Unit* UnitAt(uint64_t address);
  void AddFunctions(Dwarf_Die unit_die, Unit& unit);
  void NoteReading(Dwarf_Die& die);

  std::unique_ptr<DebugImage> image_;
  // libdw's own search needs .debug_aranges, which Clang leaves out, and then reads a whole unit
  // for each address.
  std::vector<Extent<Dwarf_Off>> offsets_;
  std::unordered_map<Dwarf_Off, Unit> units_;
  size_t unit_bytes_ = 0;
  Dwarf_CU* last_listed_ = nullptr;
  Dwarf_Off last_listed_offset_ = 0;
  Dwarf_Off dropped_at_offset_ = 0;
};

}  // namespace hookline::stacks
