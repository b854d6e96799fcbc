#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <string>

namespace hookline::plugin {

// Where a function was written. The flag makes Clang track this even without `-g`.
struct Source {
  std::string file;  // Absolute, unless the build maps its folder to a relative name.
  unsigned line = 0;
};

Source SourceOf(const llvm::Function& function);
Source SourceOf(const llvm::DISubprogram& subprogram);

struct Identity {
  std::string symbol;
  Source source;
  bool local_to_file;
  std::string groups;
};

// Names, with commas between them.
llvm::StringRef GroupsOf(const llvm::Function& function);
void AddToGroup(llvm::Function& function, llvm::StringRef group);

Identity IdentityOf(const llvm::Function& function);

enum class Origin : uint8_t { kMainFile, kOwnHeader, kSystemHeader };

Origin OriginOf(const llvm::Function& function);

// As the linker sees it.
llvm::StringRef SymbolOf(const llvm::Function& function);

}  // namespace hookline::plugin
