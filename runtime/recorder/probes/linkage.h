#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "hookline/stacks/code_file.h"

namespace hookline::recorder {

// Hints at who calls whom within one file. They are checked by decoding, or as the program runs.
class Linkage {
 public:
  explicit Linkage(const stacks::CodeFile& code);

  // The places where bytes look like a direct call of this function.
  [[nodiscard]] std::vector<uint64_t> LikelyCallsOf(uint64_t function) const;
  // The pointer through which a stub of the linker jumps.
  [[nodiscard]] std::optional<uint64_t> SlotOfStub(uint64_t address) const;
  // The function of this file that the pointer leads to, unless another file takes its name.
  [[nodiscard]] std::optional<uint64_t> OwnFunctionAt(uint64_t slot) const;

 private:
  void AddCalls(uint64_t address, uint64_t size);

  const stacks::CodeFile& code_;
  std::vector<std::pair<uint64_t, uint64_t>> calls_;  // Target and place, in order.
  std::map<uint64_t, uint64_t> functions_by_slot_;
};

}  // namespace hookline::recorder
