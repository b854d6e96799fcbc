#include "inlined_copies.h"

#include <llvm/IR/InstIterator.h>

#include "hookline/abi/module.h"
#include "source.h"

namespace hookline::plugin {

void InlinedCopies::RememberSymbols(const llvm::Module& module) {
  shared_hashes_.clear();
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() || function.getSubprogram() == nullptr) continue;
    const bool local = function.hasLocalLinkage();
    if (local && OriginOf(function) == Origin::kMainFile) continue;
    shared_hashes_[function.getSubprogram()] =
        abi::HashIdentity(SymbolOf(function), local ? SourceOf(function).file : "");
  }
}

void InlinedCopies::Forget(const llvm::Function& function) {
  shared_hashes_.erase(function.getSubprogram());
}

void InlinedCopies::Scan(const llvm::Function& function,
                         const llvm::DenseSet<const llvm::DISubprogram*>& with_hooks) {
  llvm::DenseSet<const llvm::DILocation*> seen_call_sites;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isDebugOrPseudoInst()) continue;
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    while (location != nullptr && location->getInlinedAt() != nullptr) {
      const llvm::DISubprogram* copied = location->getScope()->getSubprogram();
      if (!with_hooks.contains(copied)) inlined_.insert(copied);
      location = location->getInlinedAt();
      if (!seen_call_sites.insert(location).second) break;
    }
  }
}

std::vector<uint64_t> InlinedCopies::SharedFunctionHashes() const {
  std::vector<uint64_t> hashes;
  for (const auto& [subprogram, hash] : shared_hashes_) {
    if (inlined_.contains(subprogram)) hashes.push_back(hash);
  }
  llvm::sort(hashes);
  return hashes;
}

}  // namespace hookline::plugin
