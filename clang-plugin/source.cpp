#include "source.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include "hookline/support/system_path.h"

namespace hookline::plugin {
namespace {

constexpr llvm::StringLiteral kGroups = "hookline.groups";

std::string PathOf(const llvm::DIFile& file) {
  llvm::SmallString<256> path;
  if (!llvm::sys::path::is_absolute(file.getFilename())) path = file.getDirectory();
  llvm::sys::path::append(path, file.getFilename());
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path.str().str();
}

}  // namespace

Source SourceOf(const llvm::Function& function) {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  if (subprogram == nullptr || subprogram->getFile() == nullptr) {
    return {.file = function.getParent()->getSourceFileName()};
  }
  return SourceOf(*subprogram);
}

Source SourceOf(const llvm::DISubprogram& subprogram) {
  const llvm::DIFile* file = subprogram.getFile();
  return {.file = file != nullptr ? PathOf(*file) : "", .line = subprogram.getLine()};
}

llvm::StringRef GroupsOf(const llvm::Function& function) {
  return function.getFnAttribute(kGroups).getValueAsString();
}

void AddToGroup(llvm::Function& function, llvm::StringRef group) {
  const llvm::StringRef groups = GroupsOf(function);
  if (llvm::is_contained(llvm::split(groups, ','), group)) return;
  function.addFnAttr(kGroups, (groups + (groups.empty() ? "" : ",") + group).str());
}

Identity IdentityOf(const llvm::Function& function) {
  return {SymbolOf(function).str(), SourceOf(function), function.hasLocalLinkage(),
          GroupsOf(function).str()};
}

Origin OriginOf(const llvm::Function& function) {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  // Only compiler helpers and `nodebug` wrappers such as the vector intrinsics lack one.
  if (subprogram == nullptr || subprogram->getFile() == nullptr) return Origin::kSystemHeader;
  const std::string path = PathOf(*subprogram->getFile());
  if (IsSystemPath(path)) return Origin::kSystemHeader;
  // By its ending, since a unity build includes its source files.
  const llvm::StringRef ending = llvm::sys::path::extension(path);
  return ending.starts_with_insensitive(".c") ? Origin::kMainFile : Origin::kOwnHeader;
}

llvm::StringRef SymbolOf(const llvm::Function& function) {
  return llvm::GlobalValue::dropLLVMManglingEscape(function.getName());
}

}  // namespace hookline::plugin
