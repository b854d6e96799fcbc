#pragma once

// What the plugin leaves in a program or shared library, for the runtime and the recorder.

#include <cstdint>
#include <string_view>

#include "hookline/abi/note_kinds.h"

namespace hookline::abi {

// Changes with any layout in this folder. A program and its recorder must agree on it.
inline constexpr uint32_t kVersion = 1;

// The enable table: a byte per guarded function, 0 or 1.
inline constexpr std::string_view kFlagsSection = "hookline_flags";
// A `Descriptor` per guarded function, packed.
inline constexpr std::string_view kFunctionsSection = "hookline_functions";
// The `HashIdentity` of each function that one file inlined and another may have guarded.
inline constexpr std::string_view kInlinedSection = "hookline_inlined";
// Added to a hash there, it says instead that a file guarded this function and calls it. If no such
// guard is left, the linker took the function from a file built without the flag.
inline constexpr uint64_t kExpectsGuard = 0x9e3779b97f4a7c15;

enum Trait : uint8_t {
  kLocalToFile = 1,
  kInlinedInItsFile = 2,
  kHasGroups = 4,  // Their names follow the symbol, with commas between and a zero byte after.
  kForInlinedCopies = 8,
  // Written by hookline.h. A `ManualSite` stands in place of the symbol.
  kManual = HOOKLINE_TRAIT_MANUAL,
  kNote = HOOKLINE_TRAIT_NOTE,  // It is no zone, and is on whenever anybody records.
};

inline constexpr int kTraitBits = HOOKLINE_TRAIT_BITS;

// Two things follow: `line << kTraitBits | traits` as a LEB128 number, and the symbol, ending in a
// zero byte. Offsets count from the descriptor, so that it needs no relocation at load time and
// reads the same from the file.
struct Descriptor {
  int32_t flag_offset;
  // There: the offset of its folder's name, then its own. For `kManual`, just the whole path.
  int32_t file_offset;
};

struct ManualSite {
  int32_t name_offset;
  uint32_t rgb;
};

// FNV-1a, so that the plugin and the recorder need no library in common.
// `file` is empty unless the function is local to its file.
constexpr uint64_t HashIdentity(std::string_view symbol, std::string_view file) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const std::string_view part : {symbol, file}) {
    for (const char byte : part) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

// A thunk copies a function's stack arguments in units of this size.
inline constexpr uint32_t kStackUnitBytes = 16;
inline constexpr uint32_t kMaxStackUnits = 127;

}  // namespace hookline::abi
