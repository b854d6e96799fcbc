#pragma once

#include <llvm/IR/Module.h>

namespace hookline::plugin {

// Tells the runtime of things that happen in calls to the C and C++ libraries: that control came
// back by `longjmp` or an exception, or that a thread took a name. Guarded or not, every function
// gets these, and none costs anything on its usual path.
void ObserveLibraryCalls(llvm::Module& module);

}  // namespace hookline::plugin
