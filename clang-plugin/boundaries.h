#pragma once

// Where functions begin and end.

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace hookline::plugin {

// Gathers the static allocas above that point: below a split they would become dynamic ones.
llvm::Instruction* PointAfterAllocas(llvm::Function& function);

// By `alloca` or an array of variable length.
bool MovesItsStackPointer(const llvm::Function& function);

llvm::SmallVector<llvm::ReturnInst*> ReturnsOf(llvm::Function& function);

// Whether nothing but jumps lies between the call and a return of its result.
bool IsInTailPosition(const llvm::CallInst& call);

// The last point on each way out at which code can go without costing a tail call.
llvm::SmallVector<llvm::Instruction*> PointsBeforeLeaving(llvm::Function& function);

}  // namespace hookline::plugin
