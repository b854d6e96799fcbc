#pragma once

#include <llvm/IR/Module.h>

#include "inlined_copies.h"
#include "policy.h"
#include "skip_list.h"

namespace hookline::plugin {

// The plugin's work at four points of the optimiser's pipeline, in order.
class Passes {
 public:
  Passes(Policy policy, bool bss_is_off) : policy_(std::move(policy)), bss_is_off_(bss_is_off) {}

  void AtStart(llvm::Module& module);
  void BeforeInlining(llvm::Module& module);
  void AfterSimplifying(llvm::Function& function);
  void AtEnd(llvm::Module& module);

 private:
  Policy policy_;
  bool bss_is_off_;  // By `-fno-zero-initialized-in-bss`.
  SkipList skip_list_;
  InlinedCopies inlined_copies_;
  InlinedZones inlined_zones_;
};

}  // namespace hookline::plugin
