#pragma once

// What placing probes needs to know of x86-64 instructions.

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "probes/code_map.h"
#include "probes/probe_event.h"

namespace hookline::recorder {

enum class Flow : uint8_t { kOnward, kCall, kReturn, kJump, kBranch, kComputedJump, kStop };

struct MachineStep {
  uint64_t address = 0;
  uint64_t next = 0;
  Flow flow = Flow::kOnward;
  std::string operands;
  uint64_t target = 0;               // Of a direct jump, branch or call.
  std::optional<uint8_t> condition;  // Of a branch that tests the flags.
  bool is_switch = false;            // A computed jump that the compiler marked `notrack`.
  bool can_be_probed = false;
  bool is_emulated = false;  // The kernel does its work, and so spares a second trap.
};

using MachineSteps = std::map<uint64_t, MachineStep>;

// Throws `Error`, with the reason, unless the range is instructions from end to end.
MachineSteps DecodeRange(const stacks::CodeFile& code, CodeRange range);

// 0 unless it names an address by its distance.
uint64_t AddressNamedBy(const MachineStep& step);

// Nothing if it goes through a pointer at a fixed place, and so to another function.
std::optional<computed_jump> ParseComputedJump(const MachineStep& step);

bool IsTaken(uint8_t condition, uint64_t flags);

}  // namespace hookline::recorder
