#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

#include <cstdint>

#include "hookline/abi/control.h"

namespace hookline::plugin {

// Puts a test of `flag` in front of the function, which jumps to the runtime's thunk when it is on.
//
// The guard is machine code in the function's prologue and prefix data. The body is compiled as if
// it were not there, and the thunk can enter the body without meeting the guard again.
void AddGuard(llvm::Function& function, llvm::GlobalVariable& flag, uint32_t stack_units,
              abi::Machine machine);

}  // namespace hookline::plugin
