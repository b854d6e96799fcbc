#pragma once

// Hooks that are called from within a function's body. When off they cost a test at each exit as
// well as at the entry, so they serve only where a guard cannot.

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

namespace hookline::plugin {

// For an inlined copy. The first returns whether the flag was on; exits test that, so they pair up
// whenever the flag flips. The stack pointer must be the same at both.
llvm::Value* InsertInlinedEntryHook(llvm::Instruction* before, llvm::GlobalVariable& flag);
void InsertExitHook(llvm::Instruction* before, llvm::Value* was_on);

// Around a whole function that a thunk cannot call. Its zone ends before a tail call, since a chain
// of those may rely on taking no stack. It gains no cleanup code, which would need the unwinder's
// library: the next thunk or landing pad that an exception reaches ends the zone.
void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag);

}  // namespace hookline::plugin
