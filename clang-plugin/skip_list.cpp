#include "skip_list.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/Path.h>

#include "source.h"

namespace hookline::plugin {
namespace {

// As assembly, since IR cannot ask for a section that is not loaded.
class SkipWriter {
 public:
  void AddText(abi::Skip kind, llvm::StringRef text) {
    stream_ << ".asciz \"";
    Escape(static_cast<unsigned char>(kind));
    for (const unsigned char byte : text) Escape(byte);
    stream_ << "\"\n";
  }

  void AddFunction(abi::Skip reason, llvm::StringRef symbol, const Source& source) {
    if (files_.insert(source.file).second) AddText(abi::Skip::kFile, source.file);
    AddText(reason, (llvm::utohexstr(abi::FileKey(source.file)) + " " + llvm::Twine(source.line) +
                     " " + symbol)
                        .str());
  }

  void AppendTo(llvm::Module& module) const {
    module.appendModuleInlineAsm(".pushsection " + std::string(abi::kSkipsSection) +
                                 ", \"MS\", %progbits, 1\n" + assembly_ + ".popsection");
  }

 private:
  void Escape(unsigned char byte) {
    if (llvm::isPrint(byte) && byte != '"' && byte != '\\') {
      stream_ << byte;
    } else {
      stream_ << llvm::format("\\%03o", byte);
    }
  }

  std::string assembly_;
  llvm::raw_string_ostream stream_{assembly_};
  llvm::StringSet<> files_;
};

}  // namespace

void SkipList::RememberFunctions(const llvm::Module& module) {
  llvm::DenseSet<const llvm::Function*> of_system;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && OriginOf(function) == Origin::kSystemHeader) {
      of_system.insert(&function);
    }
  }
  const auto is_users_code = [&of_system](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction != nullptr && !of_system.contains(instruction->getFunction());
  };

  remembered_.clear();
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    std::optional<abi::Skip> reason = Policy::WhyForbidden(function);
    if (of_system.contains(&function)) {
      // The standard library's inner helpers would be most of the list, and nobody misses them.
      if (llvm::none_of(function.users(), is_users_code)) continue;
      reason = reason.value_or(abi::Skip::kSystemHeader);
    }
    remembered_.push_back({function.getName().str(), function.getSubprogram(), reason,
                           function.hasAvailableExternallyLinkage()});
  }
}

void SkipList::Write(llvm::Module& module, const Policy& policy,
                     const InlinedCopies& copies) const {
  SkipWriter writer;
  writer.AddText(abi::Skip::kUnit, llvm::sys::path::filename(module.getSourceFileName()));
  for (const llvm::Function& function : module) {
    if (function.isDeclarationForLinker() || policy.WantsGuard(function)) continue;
    // A helper that Clang adds to many files is one function, and belongs to none of them.
    const bool is_helper = function.getSubprogram() == nullptr && function.isWeakForLinker();
    writer.AddFunction(Policy::WhyForbidden(function).value_or(abi::Skip::kSmallLeaf),
                       SymbolOf(function), is_helper ? Source{} : SourceOf(function));
  }
  for (const Remembered& gone : remembered_) {
    const llvm::Function* survivor = module.getFunction(gone.name);
    if (survivor != nullptr && !survivor->isDeclarationForLinker()) continue;
    const bool inlined = copies.Contains(gone.subprogram);
    if (gone.defined_elsewhere && !inlined) continue;
    writer.AddFunction(
        gone.known_reason.value_or(inlined ? abi::Skip::kInlined : abi::Skip::kOptimisedOut),
        llvm::GlobalValue::dropLLVMManglingEscape(gone.name), SourceOf(*gone.subprogram));
  }
  writer.AppendTo(module);
}

}  // namespace hookline::plugin
