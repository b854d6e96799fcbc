#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

namespace hookline::plugin {

// Finds the functions whose code the optimiser copied into others, where no guard sees it run.
// Source locations tell: an inlined instruction still names the function that it was written in.
class InlinedCopies {
 public:
  // Before inlining, since a function may be deleted once it is inlined.
  void RememberSymbols(const llvm::Module& module);

  // For a function that no file will guard, so that it takes no room in the list.
  void Forget(const llvm::Function& function);

  // Copies of the functions in `with_hooks` do not count.
  void Scan(const llvm::Function& function,
            const llvm::DenseSet<const llvm::DISubprogram*>& with_hooks);

  [[nodiscard]] bool Contains(const llvm::DISubprogram* function) const {
    return inlined_.contains(function);
  }

  // Of those that another file may define and guard; sorted.
  [[nodiscard]] std::vector<uint64_t> SharedFunctionHashes() const;

 private:
  llvm::DenseMap<const llvm::DISubprogram*, uint64_t> shared_hashes_;
  llvm::DenseSet<const llvm::DISubprogram*> inlined_;
};

}  // namespace hookline::plugin
