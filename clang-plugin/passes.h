#pragma once

#include <llvm/IR/Module.h>

#include "inlined_copies.h"
#include "policy.h"

namespace hookline::plugin {

// The plugin's work at four points of the optimiser's pipeline, in order.
class Passes {
 public:
  explicit Passes(Policy policy) : policy_(std::move(policy)) {}

  void AtStart(llvm::Module& module);
  void BeforeInlining(llvm::Module& module);
  void AfterSimplifying(llvm::Function& function);
  void AtEnd(llvm::Module& module);

 private:
  Policy policy_;
  InlinedCopies inlined_copies_;
  InlinedZones inlined_zones_;
};

}  // namespace hookline::plugin
