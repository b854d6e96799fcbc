#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

namespace hookline::plugin {

// Writes the sections of hookline/abi/module.h.
class Descriptors {
 public:
  explicit Descriptors(llvm::Module& module) : module_(module) {}

  // Returns the function's byte in the enable table.
  llvm::GlobalVariable* Add(llvm::Function& function, bool inlined_here);

  void Finish(const std::vector<uint64_t>& inlined_hashes);

 private:
  llvm::GlobalVariable* NewGlobal(llvm::Type* type, bool constant, llvm::StringRef name);
  llvm::GlobalVariable* FileName(llvm::StringRef path);

  llvm::Module& module_;
  llvm::StringMap<llvm::GlobalVariable*> file_names_;
  std::vector<llvm::GlobalValue*> descriptors_;
};

}  // namespace hookline::plugin
