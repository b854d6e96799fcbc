#include "inline_hooks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "boundaries.h"
#include "ir.h"

namespace hookline::plugin {
namespace {

void CallHookIf(llvm::Value* condition, llvm::Instruction* before, llvm::StringRef name,
                llvm::ArrayRef<llvm::Value*> flag_if_any) {
  llvm::Module& module = *before->getModule();
  llvm::MDNode* rarely = llvm::MDBuilder(module.getContext()).createBranchWeights(1, 1U << 20);
  llvm::IRBuilder<> builder(
      llvm::SplitBlockAndInsertIfThen(condition, before, /*Unreachable=*/false, rarely));
  llvm::Function* hook = RuntimeFunction(module, name, flag_if_any.size());
  // With so few registers, a call that rarely happens must claim none that the body would use.
  if (TripleOf(module).isX86()) {
    hook->setCallingConv(llvm::CallingConv::PreserveMost);
    if (!flag_if_any.empty()) hook->addParamAttr(0, llvm::Attribute::Nest);  // In r10.
  }
  llvm::CallInst* call = builder.CreateCall(hook, flag_if_any);
  call->setCallingConv(hook->getCallingConv());
  call->setAttributes(hook->getAttributes());
  call->setTailCallKind(llvm::CallInst::TCK_NoTail);  // The hook reads the stack pointer.
}

llvm::Value* InsertEntryHook(llvm::Instruction* before, llvm::GlobalVariable& flag,
                             llvm::StringRef name) {
  before->getFunction()->removeFnAttr(llvm::Attribute::Memory);
  llvm::IRBuilder<> builder(before);
  llvm::LoadInst* byte = builder.CreateLoad(builder.getInt8Ty(), &flag, /*isVolatile=*/true);
  byte->setMetadata(llvm::LLVMContext::MD_nosanitize, llvm::MDNode::get(builder.getContext(), {}));
  llvm::Value* is_on = builder.CreateIsNotNull(byte);
  CallHookIf(is_on, before, name, {&flag});
  return is_on;
}

}  // namespace

llvm::Value* InsertInlinedEntryHook(llvm::Instruction* before, llvm::GlobalVariable& flag) {
  return InsertEntryHook(before, flag, "__hookline_enter_inlined");
}

void InsertExitHook(llvm::Instruction* before, llvm::Value* was_on) {
  CallHookIf(was_on, before, "__hookline_exit", {});
}

void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag) {
  llvm::Instruction* start = PointAfterAllocas(function);
  llvm::Value* stack =
      MovesItsStackPointer(function) ? llvm::IRBuilder<>(start).CreateStackSave() : nullptr;
  llvm::Value* was_on = InsertEntryHook(start, flag, "__hookline_enter");
  llvm::SmallVector<llvm::Instruction*> points = PointsBeforeLeaving(function);
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ResumeInst>(block.getTerminator())) points.push_back(block.getTerminator());
  }
  for (llvm::Instruction* point : points) {
    if (stack != nullptr) llvm::IRBuilder<>(point).CreateStackRestore(stack);
    InsertExitHook(point, was_on);
  }
}

}  // namespace hookline::plugin
