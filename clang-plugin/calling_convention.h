#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <optional>

#include "hookline/abi/control.h"

namespace hookline::plugin {

// How many `abi::kStackUnitBytes` of stack arguments a thunk must copy to call the function: never
// too few. Nothing if the function could tell that a thunk had called it.
std::optional<uint32_t> StackUnitsForThunk(const llvm::Function& function, abi::Machine machine);

}  // namespace hookline::plugin
