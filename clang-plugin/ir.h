#pragma once

// Small pieces of IR that several parts of the plugin build.

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace hookline::plugin {

// Older versions of LLVM keep it as text.
inline llvm::Triple TripleOf(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple());
}

// Each module links its own copy of the runtime, so calls to it need no PLT.
inline llvm::Function* RuntimeFunction(llvm::Module& module, llvm::StringRef name,
                                       size_t pointer_parameters = 0) {
  const llvm::SmallVector<llvm::Type*, 2> parameters(
      pointer_parameters, llvm::PointerType::getUnqual(module.getContext()));
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), parameters,
                                       /*isVarArg=*/false);
  auto* function = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type).getCallee());
  function->setVisibility(llvm::GlobalValue::HiddenVisibility);
  function->setDoesNotThrow();
  return function;
}

// `target - (base + base_offset)` in 32 bits. The linker resolves it, so loading costs nothing.
inline llvm::Constant* RelativeOffset(llvm::Constant* target, llvm::Constant* base,
                                      int base_offset = 0) {
  using llvm::ConstantExpr;
  llvm::Type* wide = llvm::Type::getInt64Ty(target->getContext());
  llvm::Constant* distance = ConstantExpr::getSub(ConstantExpr::getPtrToInt(target, wide),
                                                  ConstantExpr::getPtrToInt(base, wide));
  return ConstantExpr::getTrunc(
      ConstantExpr::getSub(distance, llvm::ConstantInt::getSigned(wide, base_offset)),
      llvm::Type::getInt32Ty(target->getContext()));
}

}  // namespace hookline::plugin
