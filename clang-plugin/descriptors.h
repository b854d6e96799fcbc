#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

#include "source.h"

namespace hookline::plugin {

// Writes the sections of hookline/abi/module.h.
class Descriptors {
 public:
  Descriptors(llvm::Module& module, bool bss_is_off);

  // Each returns a new byte of the enable table.
  llvm::GlobalVariable* Add(llvm::Function& function, bool has_unguarded_copies);
  llvm::GlobalVariable* AddForInlinedCopies(const Identity& identity, bool has_unguarded_copies);

  void Finish(const std::vector<uint64_t>& inlined_hashes);

 private:
  [[nodiscard]] bool IsForLinkTimeOptimisation() const;
  llvm::GlobalVariable* Describe(const Identity& identity, uint8_t traits,
                                 llvm::Function* function);
  llvm::GlobalVariable* NewGlobal(llvm::Type* type, bool constant, llvm::StringRef name);
  llvm::GlobalVariable* FileName(llvm::StringRef path);

  llvm::Module& module_;
  bool bss_is_off_;
  llvm::StringMap<llvm::GlobalVariable*> file_names_;
  std::vector<llvm::GlobalValue*> descriptors_;
};

}  // namespace hookline::plugin
