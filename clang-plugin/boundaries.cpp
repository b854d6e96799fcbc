#include "boundaries.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace hookline::plugin {
namespace {

bool MakesNoCode(const llvm::Instruction& instruction) {
  return instruction.isDebugOrPseudoInst() || instruction.isLifetimeStartOrEnd();
}

bool IsJump(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::BranchInst>(instruction) && instruction.getNumSuccessors() == 1;
}

llvm::CallInst* TailCallBefore(llvm::Instruction& terminator) {
  llvm::Instruction* previous = terminator.getPrevNode();
  while (previous != nullptr && MakesNoCode(*previous)) previous = previous->getPrevNode();
  auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(previous);
  return call != nullptr && call->isTailCall() && IsInTailPosition(*call) ? call : nullptr;
}

}  // namespace

llvm::Instruction* PointAfterAllocas(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::Instruction* point = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot != nullptr && slot->isStaticAlloca() && point->comesBefore(slot)) {
      instruction.moveBefore(entry, point->getIterator());
    }
  }
  return point;
}

bool MovesItsStackPointer(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return slot != nullptr && !slot->isStaticAlloca();
  });
}

llvm::SmallVector<llvm::ReturnInst*> ReturnsOf(llvm::Function& function) {
  llvm::SmallVector<llvm::ReturnInst*> returns;
  for (llvm::BasicBlock& block : function) {
    if (auto* found = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
      returns.push_back(found);
    }
  }
  return returns;
}

bool IsInTailPosition(const llvm::CallInst& call) {
  constexpr int kMostSteps = 64;  // Jumps may go round in a circle.
  const llvm::Value* result = &call;
  const llvm::Instruction* at = call.getNextNode();
  for (int step = 0; step < kMostSteps; ++step) {
    if (const auto* leave = llvm::dyn_cast<llvm::ReturnInst>(at)) {
      return leave->getReturnValue() == nullptr || leave->getReturnValue() == result;
    }
    if (IsJump(*at)) {
      at = &at->getSuccessor(0)->front();
    } else if (llvm::isa<llvm::PHINode>(at) || MakesNoCode(*at)) {
      if (llvm::isa<llvm::PHINode>(at) && llvm::is_contained(at->operands(), result)) result = at;
      at = at->getNextNode();
    } else {
      break;
    }
  }
  return false;
}

llvm::SmallVector<llvm::Instruction*> PointsBeforeLeaving(llvm::Function& function) {
  // The optimiser merges returns, so each tail call first gets one of its own.
  for (llvm::ReturnInst* shared : ReturnsOf(function)) {
    llvm::BasicBlock* block = shared->getParent();
    for (llvm::BasicBlock* from : llvm::to_vector(llvm::predecessors(block))) {
      if (TailCallBefore(*from->getTerminator()) != nullptr) {
        llvm::FoldReturnIntoUncondBranch(shared, block, from);
      }
    }
  }
  llvm::SmallVector<llvm::Instruction*> points;
  for (llvm::ReturnInst* leave : ReturnsOf(function)) {
    llvm::Instruction* call = leave->getParent()->getTerminatingMustTailCall();
    if (call == nullptr) call = TailCallBefore(*leave);
    points.push_back(call != nullptr ? call : leave);
  }
  return points;
}

}  // namespace hookline::plugin
