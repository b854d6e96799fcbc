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

// Says that every zone at `frame` or deeper is over.
void InsertResume(llvm::Instruction* before, abi::FrameOffset frame) {
  llvm::IRBuilder<> builder(before);
  builder.CreateCall(RuntimeFunction(*before->getModule(), "__hookline_resume", 1),
                     {FrameAddress(builder, frame)});
}

// No inlined zone encloses a `setjmp`, since a function that calls it is never inlined.
void Observe(llvm::CallBase& call) {
  if (call.isMustTailCall()) return;
  if (ReturnsAfterJump(call)) {
    llvm::Instruction* after = PointAfter(call);
    llvm::Value* jumped = llvm::IRBuilder<>(after).CreateIsNotNull(&call);
    InsertResume(llvm::SplitBlockAndInsertIfThen(jumped, after, /*Unreachable=*/false),
                 abi::kInlinedFrame);
  } else if (Calls(call, "__cxa_begin_catch")) {
    InsertResume(&call, abi::kInnermostFrame);
  } else if (Calls(call, "pthread_setname_np") || Calls(call, "prctl")) {
    llvm::IRBuilder<>(PointAfter(call))
        .CreateCall(RuntimeFunction(*call.getModule(), "__hookline_thread_renamed"));
  }
}

}  // namespace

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
