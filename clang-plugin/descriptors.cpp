#include "descriptors.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "hookline/abi/module.h"
#include "ir.h"
#include "source.h"

namespace hookline::plugin {

llvm::GlobalVariable* Descriptors::NewGlobal(llvm::Type* type, bool constant,
                                             llvm::StringRef name) {
  auto* global =
      new llvm::GlobalVariable(module_, type, constant, llvm::GlobalValue::PrivateLinkage,
                               llvm::Constant::getNullValue(type), name);
  // Padding, a sanitizer's included, would break up the sections' contents.
  global->setAlignment(llvm::Align(1));
  llvm::GlobalValue::SanitizerMetadata untouched;
  untouched.NoAddress = true;
  untouched.NoHWAddress = true;
  global->setSanitizerMetadata(untouched);
  return global;
}

llvm::GlobalVariable* Descriptors::FileName(llvm::StringRef path) {
  llvm::GlobalVariable*& global = file_names_[path];
  if (global == nullptr) {
    llvm::Constant* text = llvm::ConstantDataArray::getString(module_.getContext(), path);
    global = NewGlobal(text->getType(), /*constant=*/true, "hookline.file");
    global->setInitializer(text);
    global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  }
  return global;
}

llvm::GlobalVariable* Descriptors::Add(llvm::Function& function, bool inlined_here) {
  llvm::LLVMContext& context = module_.getContext();
  llvm::IRBuilder<> constants(context);

  llvm::GlobalVariable* flag =
      NewGlobal(constants.getInt8Ty(), /*constant=*/false, "hookline.flag");
  flag->setExternallyInitialized(true);
  // Unlike a plain section name, this keeps the table and its padding out of the file.
  flag->addAttribute("bss-section", abi::kFlagsSection);
  flag->setComdat(function.getComdat());

  const Source source = SourceOf(function);
  llvm::Constant* symbol = llvm::ConstantDataArray::getString(context, SymbolOf(function));
  llvm::Type* word = constants.getInt32Ty();
  auto* type = llvm::StructType::get(
      context, {word, word, word, constants.getInt8Ty(), symbol->getType()}, /*isPacked=*/true);
  llvm::GlobalVariable* descriptor = NewGlobal(type, /*constant=*/true, "hookline.function");
  const int traits = (function.hasLocalLinkage() ? abi::kLocalToFile : 0) |
                     (inlined_here ? abi::kInlinedInItsFile : 0);
  descriptor->setInitializer(llvm::ConstantStruct::get(
      type, {RelativeOffset(flag, descriptor), RelativeOffset(FileName(source.file), descriptor),
             constants.getInt32(source.line), constants.getInt8(traits), symbol}));
  descriptor->setSection(abi::kFunctionsSection);
  // The linker keeps or discards the descriptor together with the function.
  descriptor->setComdat(function.getComdat());
  descriptor->setMetadata(llvm::LLVMContext::MD_associated,
                          llvm::MDNode::get(context, llvm::ValueAsMetadata::get(&function)));
  descriptors_.push_back(descriptor);
  return flag;
}

void Descriptors::Finish(const std::vector<uint64_t>& inlined_hashes) {
  llvm::appendToCompilerUsed(module_, descriptors_);
  if (inlined_hashes.empty()) return;
  llvm::Constant* hashes = llvm::ConstantDataArray::get(module_.getContext(), inlined_hashes);
  llvm::GlobalVariable* list = NewGlobal(hashes->getType(), /*constant=*/true, "hookline.inlined");
  list->setInitializer(hashes);
  list->setSection(abi::kInlinedSection);
  llvm::appendToUsed(module_, {list});
}

}  // namespace hookline::plugin
