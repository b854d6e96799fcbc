#include "shape.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

#include "attributes.h"

namespace hookline::plugin {
namespace {

bool IsRealCall(const llvm::CallBase& call) {
  if (const auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    return !llvm::isa<llvm::Constant>(memory->getLength());
  }
  return !llvm::isa<llvm::IntrinsicInst>(call) && !call.isInlineAsm();
}

}  // namespace

Shape ShapeOf(const llvm::Function& function) {
  Shape shape;
  // Not by `noreturn`, which `main` lacks if it ends in `exit` and the optimiser has not run.
  const bool may_return = llvm::any_of(function, [](const llvm::BasicBlock& block) {
    return llvm::isa<llvm::ReturnInst>(block.getTerminator());
  });
  for (const llvm::BasicBlock& block : function) {
    if (block.isEHPad()) continue;
    const bool gives_up = llvm::isa<llvm::UnreachableInst>(block.getTerminator()) && may_return;
    if (gives_up) continue;
    for (const llvm::Instruction& instruction : block) {
      // Counting these would make `-g` change the selection.
      if (instruction.isDebugOrPseudoInst() || instruction.isLifetimeStartOrEnd()) continue;
      ++shape.instructions;
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !IsRealCall(*call)) continue;
      ++shape.calls;
      const llvm::Function* callee = call->getCalledFunction();
      shape.calls_kept_function |= callee != nullptr && callee->hasFnAttribute(kKept);
    }
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  shape.has_loop = !back_edges.empty();
  return shape;
}

}  // namespace hookline::plugin
