#include "call_sites.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "ir.h"

namespace hookline::plugin {
namespace {

bool Calls(const llvm::CallBase& call, llvm::StringRef name) {
  const llvm::Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->getName() == name;
}

// `setjmp`, `__builtin_setjmp` and `vfork` all return other than 0 the second time.
bool ReturnsAfterJump(const llvm::CallBase& call) {
  return call.getType()->isIntegerTy() &&
         (call.hasFnAttr(llvm::Attribute::ReturnsTwice) ||
          call.getIntrinsicID() == llvm::Intrinsic::eh_sjlj_setjmp);
}

llvm::Instruction* PointAfter(llvm::CallBase& call) {
  if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call)) {
    return llvm::SplitBlockPredecessors(invoke->getNormalDest(), {invoke->getParent()}, "")
        ->getTerminator();
  }
  return call.getNextNode();
}

void CallRuntime(llvm::Instruction* before, llvm::StringRef name) {
  llvm::IRBuilder<>(before).CreateCall(RuntimeFunction(*before->getModule(), name));
}

// Resuming also ends the zones inlined into this function. None encloses that point, since a
// function with a `setjmp` is never marked or inlined.
void Observe(llvm::CallBase& call) {
  if (call.isMustTailCall()) return;
  if (ReturnsAfterJump(call)) {
    llvm::Instruction* after = PointAfter(call);
    llvm::Value* jumped = llvm::IRBuilder<>(after).CreateIsNotNull(&call);
    CallRuntime(llvm::SplitBlockAndInsertIfThen(jumped, after, /*Unreachable=*/false),
                "__hookline_resume");
  } else if (Calls(call, "pthread_setname_np") || Calls(call, "prctl") ||
             Calls(call, "sigaltstack")) {
    CallRuntime(PointAfter(call), "__hookline_thread_renamed");
  }
}

// The program ends there, and the zones that are open say where it was.
bool Terminates(const llvm::BasicBlock& pad) {
  return llvm::isa<llvm::UnreachableInst>(pad.getTerminator()) &&
         llvm::any_of(pad, [](const llvm::Instruction& instruction) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
           return call != nullptr && Calls(*call, "__clang_call_terminate");
         });
}

}  // namespace

void ObserveLandingPads(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (!block.isLandingPad() || Terminates(block)) continue;
      CallRuntime(block.getLandingPadInst()->getNextNode(), "__hookline_landed");
    }
  }
}

void ObserveLibraryCalls(llvm::Module& module) {
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
    }
  }
  for (llvm::CallBase* call : calls) Observe(*call);
}

}  // namespace hookline::plugin
