#pragma once

// The function attributes in which `Policy` keeps its decisions.

#include <llvm/IR/Module.h>

namespace hookline::plugin {

// The first two are also the annotations that hookline.h writes.
inline constexpr llvm::StringLiteral kAlways = "hookline.always";
inline constexpr llvm::StringLiteral kNever = "hookline.never";
inline constexpr llvm::StringLiteral kExcluded = "hookline.excluded";
inline constexpr llvm::StringLiteral kKept = "hookline.kept";
inline constexpr llvm::StringLiteral kInCycle = "hookline.in-cycle";

// The annotations are removed, since they count as uses and would hold the optimiser back.
void TurnAnnotationsIntoAttributes(llvm::Module& module);

}  // namespace hookline::plugin
