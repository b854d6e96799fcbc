#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "descriptors.h"

namespace hookline::plugin {

// Lets a function be inlined and stay a zone, which costs far less than forbidding the inlining.
// Marks at its entry and exits travel with each copy and become inline hooks at the end.
class InlinedZones {
 public:
  // False if a copy could be left without passing a mark, or marks would cost a tail call.
  bool TryMark(llvm::Function& function);

  [[nodiscard]] static bool IsMarked(const llvm::Function& function);

  // A function that is still there drops its own marks, since its guard does their work.
  void RemoveOwnMarks(llvm::Function& function) const;
  void TurnMarksIntoHooks(llvm::Module& module, Descriptors& descriptors) const;

 private:
  std::vector<Identity> marked_;  // Noted early, since the function may be gone by the end.
};

}  // namespace hookline::plugin
