#include "inline_hooks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "boundaries.h"
#include "ir.h"

namespace hookline::plugin {
namespace {

void CallHookIf(llvm::Value* condition, llvm::Instruction* before, llvm::StringRef name,
                abi::FrameOffset frame, llvm::GlobalVariable* flag) {
  llvm::Module& module = *before->getModule();
  llvm::MDNode* rarely = llvm::MDBuilder(module.getContext()).createBranchWeights(1, 1U << 20);
  llvm::IRBuilder<> builder(
      llvm::SplitBlockAndInsertIfThen(condition, before, /*Unreachable=*/false, rarely));
  llvm::SmallVector<llvm::Value*, 2> arguments = {FrameAddress(builder, frame)};
  if (flag != nullptr) arguments.push_back(flag);
  llvm::Function* hook = RuntimeFunction(module, name, arguments.size());
  // With few registers, a call that might happen must not claim any.
  if (llvm::Triple(module.getTargetTriple()).isX86()) {
    hook->setCallingConv(llvm::CallingConv::PreserveMost);
  }
  builder.CreateCall(hook, arguments)->setCallingConv(hook->getCallingConv());
}

}  // namespace

llvm::Value* InsertEntryHook(llvm::Instruction* before, llvm::GlobalVariable& flag,
                             abi::FrameOffset frame) {
  before->getFunction()->removeFnAttr(llvm::Attribute::Memory);
  llvm::IRBuilder<> builder(before);
  llvm::LoadInst* byte = builder.CreateLoad(builder.getInt8Ty(), &flag, /*isVolatile=*/true);
  byte->setMetadata(llvm::LLVMContext::MD_nosanitize, llvm::MDNode::get(builder.getContext(), {}));
  llvm::Value* is_on = builder.CreateIsNotNull(byte);
  CallHookIf(is_on, before, "__hookline_enter", frame, &flag);
  return is_on;
}

void InsertExitHook(llvm::Instruction* before, llvm::Value* was_on, abi::FrameOffset frame) {
  CallHookIf(was_on, before, "__hookline_exit", frame, nullptr);
}

void AddInlineHooks(llvm::Function& function, llvm::GlobalVariable& flag) {
  llvm::Value* was_on = InsertEntryHook(PointAfterAllocas(function), flag, abi::kOwnFrame);
  for (llvm::Instruction* point : PointsBeforeLeaving(function)) {
    InsertExitHook(point, was_on, abi::kOwnFrame);
  }
}

}  // namespace hookline::plugin
