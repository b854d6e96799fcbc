#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace hookline::plugin {

// Tests `flag` at entry and calls the hooks from the body. Slower than a guard when off, so it is
// only for functions that a thunk cannot call.
void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag);

}  // namespace hookline::plugin
