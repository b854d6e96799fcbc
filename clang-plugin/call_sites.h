#pragma once

#include <llvm/IR/Module.h>

namespace hookline::plugin {

// Guarded or not, every function gets these hooks, and none costs anything on its usual path.

// Tells the runtime that an exception has reached a `catch` or a cleanup, before either runs.
void ObserveLandingPads(llvm::Module& module);

// Tells it of things that happen in calls to the C library: that control came back by `longjmp`,
// or that a thread took a name.
void ObserveLibraryCalls(llvm::Module& module);

}  // namespace hookline::plugin
