#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

#include <optional>

#include "hookline/abi/skips.h"
#include "hookline/selector/filter.h"
#include "inlined_zones.h"

namespace hookline::plugin {

// Decides which functions become zones. Its decisions travel as function attributes, which follow
// a function when the optimiser replaces or copies it.
class Policy {
 public:
  Policy(Filter filter, bool guard_small_leaves);

  // Before any optimisation: applies the source's attributes and the filter.
  void ApplyUserChoices(llvm::Module& module) const;

  // After the function has been simplified and before its callers could inline it. Keeps it a zone
  // by marks where it can, and else by forbidding inlining.
  void KeepIfSubstantial(llvm::Function& function, InlinedZones& zones) const;

  // Functions that call each other are inlined before they are simplified, so they are judged
  // early.
  void KeepSubstantialCycles(llvm::Module& module) const;

  // What rules out a guard whatever the function's size.
  [[nodiscard]] static std::optional<abi::Skip> WhyForbidden(const llvm::Function& function);
  [[nodiscard]] static bool IsKept(const llvm::Function& function);
  [[nodiscard]] bool WantsGuard(const llvm::Function& function) const;

 private:
  Filter filter_;
  bool guard_small_leaves_;
};

}  // namespace hookline::plugin
