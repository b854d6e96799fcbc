#include "inline_hooks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir.h"

namespace hookline::plugin {
namespace {

llvm::Instruction* PreviousRealInstruction(llvm::Instruction& instruction) {
  llvm::Instruction* previous = instruction.getPrevNode();
  while (previous != nullptr &&
         (previous->isDebugOrPseudoInst() || previous->isLifetimeStartOrEnd())) {
    previous = previous->getPrevNode();
  }
  return previous;
}

llvm::CallInst* TailCallBefore(llvm::Instruction& terminator) {
  auto* call = llvm::dyn_cast_or_null<llvm::CallInst>(PreviousRealInstruction(terminator));
  return call != nullptr && call->isTailCall() ? call : nullptr;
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

// The optimiser merges returns; a tail call needs its own, out of the way of the exit hook.
void GiveTailCallsTheirOwnReturn(llvm::Function& function) {
  for (llvm::ReturnInst* shared : ReturnsOf(function)) {
    llvm::BasicBlock* block = shared->getParent();
    const llvm::Instruction* previous = PreviousRealInstruction(*shared);
    if (previous != nullptr && !llvm::isa<llvm::PHINode>(previous)) continue;
    for (llvm::BasicBlock* from : llvm::to_vector(llvm::predecessors(block))) {
      llvm::Instruction* jump = from->getTerminator();
      if (jump->getNumSuccessors() == 1 && llvm::isa<llvm::BranchInst>(jump) &&
          TailCallBefore(*jump) != nullptr) {
        llvm::FoldReturnIntoUncondBranch(shared, block, from);
      }
    }
  }
}

// The zone ends before a tail call, since a chain of them may rely on taking no stack.
llvm::Instruction* ExitPoint(llvm::ReturnInst& leave) {
  if (llvm::CallInst* call = leave.getParent()->getTerminatingMustTailCall()) return call;
  llvm::CallInst* call = TailCallBefore(leave);
  const llvm::Value* result = leave.getReturnValue();
  if (call != nullptr && (result == nullptr || result == call)) return call;
  return &leave;
}

void CallHookIf(llvm::Value* enabled, llvm::Instruction* before, llvm::StringRef hook,
                llvm::SmallVector<llvm::Value*, 2> arguments) {
  llvm::Module& module = *before->getModule();
  llvm::MDNode* rarely = llvm::MDBuilder(module.getContext()).createBranchWeights(1, 1U << 20);
  llvm::IRBuilder<> builder(
      llvm::SplitBlockAndInsertIfThen(enabled, before, /*Unreachable=*/false, rarely));
  arguments.push_back(
      builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress, {builder.getPtrTy()}, {}));
  const llvm::SmallVector<llvm::Type*, 2> types(arguments.size(), builder.getPtrTy());
  builder.CreateCall(RuntimeFunction(module, hook, types), arguments);
}

}  // namespace

void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag) {
  GiveTailCallsTheirOwnReturn(function);

  // Splitting the entry block above an alloca would make it a dynamic one.
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::Instruction* start = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (slot != nullptr && slot->isStaticAlloca() && start->comesBefore(slot)) {
      instruction.moveBefore(entry, start->getIterator());
    }
  }

  // Read once, so that entry and exit pair up whenever the flag flips.
  llvm::IRBuilder<> builder(start);
  llvm::LoadInst* byte = builder.CreateLoad(builder.getInt8Ty(), &flag, /*isVolatile=*/true);
  byte->setMetadata(llvm::LLVMContext::MD_nosanitize, llvm::MDNode::get(builder.getContext(), {}));
  llvm::Value* enabled = builder.CreateIsNotNull(byte);
  CallHookIf(enabled, start, "__hookline_enter", {&flag});
  for (llvm::ReturnInst* leave : ReturnsOf(function)) {
    CallHookIf(enabled, ExitPoint(*leave), "__hookline_exit", {});
  }
  function.removeFnAttr(llvm::Attribute::Memory);
}

}  // namespace hookline::plugin
