#pragma once

#include <llvm/IR/Function.h>

namespace hookline::plugin {

// How much a function does, as far as its code shows.
struct Shape {
  unsigned instructions = 0;
  unsigned calls = 0;  // Leaving out those on the way to a throw or an abort.
  bool calls_kept_function = false;
  bool has_loop = false;
};

Shape ShapeOf(const llvm::Function& function);

}  // namespace hookline::plugin
