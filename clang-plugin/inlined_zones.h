#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "descriptors.h"
#include "inlined_copies.h"

namespace hookline::plugin {

// Lets a function be inlined and stay a zone, which costs far less than forbidding the inlining.
// Marks at its entry and exits travel with each copy and become inline hooks at the end.
class InlinedZones {
 public:
  // False if a copy could be left without passing a mark, or marks would cost a tail call.
  bool TryMark(llvm::Function& function);

  // The marked functions that have a copy with its marks in `function`.
  [[nodiscard]] llvm::DenseSet<const llvm::DISubprogram*> MarkedIn(llvm::Function& function) const;

  // A function that is still there drops its own marks, since its guard does their work.
  void RemoveOwnMarks(llvm::Function& function) const;
  void TurnMarksIntoHooks(llvm::Module& module, Descriptors& descriptors,
                          const InlinedCopies& copies) const;

 private:
  // Noted early, since the function may be gone by the end.
  std::vector<std::pair<Identity, const llvm::DISubprogram*>> marked_;
};

}  // namespace hookline::plugin
