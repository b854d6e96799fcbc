#pragma once

#include <elfutils/libdw.h>

#include <compare>
#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "debug_image.h"
#include "hookline/stacks/code_file.h"
#include "hookline/stacks/registers.h"

namespace hookline::stacks {

// A copy of the top of a stack.
struct StackCopy {
  uint64_t address = 0;
  std::string_view bytes;
};

// How to get from the registers at some address to those of the caller. libdw's unwinder would
// interpret the call-frame information anew for each frame of each sample.
struct UnwindRule {
  struct Operation {
    uint8_t atom;
    uint64_t first;
    uint64_t second;
    auto operator<=>(const Operation&) const = default;
  };
  // Empty for a register that keeps its value.
  using Expression = std::vector<Operation>;

  // For code without call-frame information.
  static const UnwindRule& ByFramePointer();
  // Nothing if the copy or the known registers do not suffice.
  [[nodiscard]] std::optional<Registers> Caller(const Registers& callee, StackCopy stack) const;

  Expression frame_address;
  Expression return_address;
  Expression fp;
  Expression other;
  bool is_outermost = false;
  bool is_signal_frame = false;  // Its caller was interrupted, and made no call.
  auto operator<=>(const UnwindRule&) const = default;
};

// It must not outlive the file.
class UnwindRules {
 public:
  explicit UnwindRules(const File& file);

  // The reference stays valid.
  const UnwindRule& At(uint64_t address);

 private:
  Dwarf_Frame* FrameAt(uint64_t address);

  const File& file_;
  ElfHandle elf_;
  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> eh_frame_;
  std::optional<DebugImage> debug_frame_;
  std::set<UnwindRule> rules_;
};

}  // namespace hookline::stacks
