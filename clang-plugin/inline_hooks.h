#pragma once

// Hooks that are called from within a function's body. When off they cost a test at each exit as
// well as at the entry, so they serve only where a guard cannot.

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

#include "hookline/abi/module.h"

namespace hookline::plugin {

// Returns whether the flag was on. Exits test that, so they pair up whenever the flag flips.
llvm::Value* InsertEntryHook(llvm::Instruction* before, llvm::GlobalVariable& flag,
                             abi::FrameOffset frame);
void InsertExitHook(llvm::Instruction* before, llvm::Value* was_on, abi::FrameOffset frame);

// Around a whole function that a thunk cannot call. Its zone ends before a tail call, since a chain
// of those may rely on taking no stack.
void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag);

}  // namespace hookline::plugin
