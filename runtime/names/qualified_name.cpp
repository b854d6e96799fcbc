#include "hookline/names/qualified_name.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace hookline {

std::string QualifiedName(std::string_view symbol) {
  // What follows a dot marks a part or a copy that the optimiser made: `.resume`, `.specialized.1`.
  std::string plain(symbol.substr(0, symbol.find('.', 1)));
  if (!plain.starts_with("_Z")) return plain;
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(plain.c_str())) return plain;
  const std::unique_ptr<char, decltype(&std::free)> text(
      demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                             : demangler.finishDemangle(nullptr, nullptr),
      std::free);
  std::string name = text.get();
  for (size_t tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:", tag)) {
    name.erase(tag, name.find(']', tag) + 1 - tag);
  }
  return name;
}

}  // namespace hookline
