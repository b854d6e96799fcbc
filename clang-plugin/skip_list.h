#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <string>
#include <vector>

#include "inlined_copies.h"
#include "policy.h"

namespace hookline::plugin {

// Writes the section of hookline/abi/skips.h.
class SkipList {
 public:
  // Before optimisation, which deletes most of them.
  void RememberFunctions(const llvm::Module& module);

  // After optimisation, and before guards change the functions.
  void Write(llvm::Module& module, const Policy& policy, const InlinedCopies& copies) const;

 private:
  struct Remembered {
    std::string name;
    const llvm::DISubprogram* subprogram;
    std::optional<abi::Skip> known_reason;
    bool defined_elsewhere;
  };

  std::vector<Remembered> remembered_;
};

}  // namespace hookline::plugin
