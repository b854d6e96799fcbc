#pragma once

// Why the plugin left functions without a guard. Only `hookline doctor` reads this.

#include <cstdint>
#include <string_view>

#include "hookline/abi/module.h"

namespace hookline::abi {

// Strings, which the linker merges, so a header's function is listed once. The section is never
// loaded. With this name `strip` removes it, and tools that rewrite `.debug_*` pass it by.
inline constexpr std::string_view kSkipsSection = ".debug.hookline";

// The first byte of each string. It is a control character, since the linker also merges a string
// into the tail of a longer one.
enum class Skip : uint8_t {
  // These are followed by `FILE_KEY LINE SYMBOL`. If files disagree on a function, the first wins.
  kNever = 1,
  kFilter,
  kNaked,
  kInterruptHandler,
  kReturnsTwice,
  kUsedByHooks,
  kSmallLeaf,
  kSystemHeader,
  kInlined,
  kOptimisedOut,

  kFile = 30,  // The path that a `FileKey` stands for.
  kUnit = 31,  // The name of a file that was compiled with the flag.
};

inline uint64_t FileKey(std::string_view path) { return HashIdentity(path, "") >> 24; }

}  // namespace hookline::abi
