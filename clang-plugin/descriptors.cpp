#include "descriptors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "hookline/abi/module.h"
#include "ir.h"
#include "source.h"

namespace hookline::plugin {

// Without `.bss`, LLVM would make the enable table a section with contents, which the linker would
// part from the runtime's. A section keeps the type that it was first given.
Descriptors::Descriptors(llvm::Module& module, bool bss_is_off)
    : module_(module), bss_is_off_(bss_is_off) {
  if (!bss_is_off) return;
  module.appendModuleInlineAsm(".pushsection " + std::string(abi::kFlagsSection) +
                               ", \"aw\", %nobits\n.popsection");
}

// That may delete a function, and then rejects the module for a descriptor associated with nothing.
bool Descriptors::IsForLinkTimeOptimisation() const {
  return module_.getModuleFlag("EnableSplitLTOUnit") != nullptr;
}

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

// The linker merges equal strings, so a folder's name is stored once for all its files.
llvm::GlobalVariable* Descriptors::FileName(llvm::StringRef path) {
  llvm::GlobalVariable*& file = file_names_[path];
  if (file != nullptr) return file;
  llvm::LLVMContext& context = module_.getContext();
  const size_t name_start = path.rfind('/') + 1;
  llvm::Constant* folder_text =
      llvm::ConstantDataArray::getString(context, path.take_front(name_start));
  llvm::GlobalVariable* folder =
      NewGlobal(folder_text->getType(), /*constant=*/true, "hookline.folder");
  folder->setInitializer(folder_text);
  folder->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);

  llvm::Constant* name = llvm::ConstantDataArray::getString(context, path.drop_front(name_start));
  auto* type = llvm::StructType::get(context, {llvm::Type::getInt32Ty(context), name->getType()},
                                     /*isPacked=*/true);
  file = NewGlobal(type, /*constant=*/true, "hookline.file");
  file->setInitializer(llvm::ConstantStruct::get(type, {RelativeOffset(folder, file), name}));
  return file;
}

llvm::GlobalVariable* Descriptors::Add(llvm::Function& function, bool has_unguarded_copies) {
  return Describe(IdentityOf(function), has_unguarded_copies ? abi::kInlinedInItsFile : 0,
                  &function);
}

llvm::GlobalVariable* Descriptors::AddForInlinedCopies(const Identity& identity,
                                                       bool has_unguarded_copies) {
  return Describe(identity,
                  abi::kForInlinedCopies | (has_unguarded_copies ? abi::kInlinedInItsFile : 0),
                  nullptr);
}

llvm::GlobalVariable* Descriptors::Describe(const Identity& identity, uint8_t traits,
                                            llvm::Function* function) {
  llvm::LLVMContext& context = module_.getContext();
  llvm::IRBuilder<> constants(context);

  llvm::GlobalVariable* flag =
      NewGlobal(constants.getInt8Ty(), /*constant=*/false, "hookline.flag");
  flag->setExternallyInitialized(true);
  // Unlike a plain section name, this keeps the table and its padding out of the file.
  flag->addAttribute("bss-section", abi::kFlagsSection);
  if (bss_is_off_) flag->addAttribute("data-section", abi::kFlagsSection);

  if (identity.local_to_file) traits |= abi::kLocalToFile;
  if (!identity.groups.empty()) traits |= abi::kHasGroups;
  std::string rest;
  llvm::raw_string_ostream stream(rest);
  llvm::encodeULEB128((uint64_t{identity.source.line} << abi::kTraitBits) | traits, stream);
  stream << identity.symbol;
  if (!identity.groups.empty()) stream << '\0' << identity.groups;
  llvm::Constant* text = llvm::ConstantDataArray::getString(context, rest);
  llvm::Type* word = constants.getInt32Ty();
  auto* type = llvm::StructType::get(context, {word, word, text->getType()}, /*isPacked=*/true);
  llvm::GlobalVariable* descriptor = NewGlobal(type, /*constant=*/true, "hookline.function");
  descriptor->setInitializer(llvm::ConstantStruct::get(
      type, {RelativeOffset(flag, descriptor),
             RelativeOffset(FileName(identity.source.file), descriptor), text}));
  descriptor->setSection(abi::kFunctionsSection);
  descriptors_.push_back(descriptor);

  if (function != nullptr) {
    // A group's section would be a new one, with a type of its own.
    if (!bss_is_off_) flag->setComdat(function->getComdat());
    descriptor->setComdat(function->getComdat());
  }
  if (!IsForLinkTimeOptimisation()) {
    // The linker keeps or discards the descriptor together with what it describes. GNU as
    // cannot read the link to a name that needs quotes.
    const bool is_plain_name = function != nullptr && llvm::all_of(function->getName(), [](char c) {
                                 return llvm::isAlnum(c) || c == '_' || c == '.';
                               });
    llvm::GlobalObject* owner = is_plain_name ? function : static_cast<llvm::GlobalObject*>(flag);
    descriptor->setMetadata(llvm::LLVMContext::MD_associated,
                            llvm::MDNode::get(context, llvm::ValueAsMetadata::get(owner)));
  }
  return flag;
}

void Descriptors::Finish(const std::vector<uint64_t>& inlined_hashes) {
  (IsForLinkTimeOptimisation() ? llvm::appendToUsed : llvm::appendToCompilerUsed)(module_,
                                                                                  descriptors_);
  if (inlined_hashes.empty()) return;
  llvm::Constant* hashes = llvm::ConstantDataArray::get(module_.getContext(), inlined_hashes);
  llvm::GlobalVariable* list = NewGlobal(hashes->getType(), /*constant=*/true, "hookline.inlined");
  list->setInitializer(hashes);
  list->setSection(abi::kInlinedSection);
  llvm::appendToUsed(module_, {list});
}

}  // namespace hookline::plugin
