#include "hookline/names/qualified_name.h"

#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <memory>

namespace hookline {

namespace {

std::string Demangle(const std::string& symbol) {
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  llvm::ItaniumPartialDemangler demangler;
  if (!demangler.partialDemangle(symbol.c_str())) {
    return Text(demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                                       : demangler.finishDemangle(nullptr, nullptr),
                std::free)
        .get();
  }
  // LLVM rejects a conversion operator with an ABI tag, such as `operator std::string()`.
  const Text whole(__cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                   std::free);
  if (whole == nullptr) return symbol;
  const std::string name = whole.get();
  return name.substr(0, name.rfind("()"));
}

}  // namespace

std::string QualifiedName(std::string_view symbol) {
  // What follows a dot marks a part or a copy that the optimiser made: `.resume`, `.specialized.1`.
  std::string plain(symbol.substr(0, symbol.find('.', 1)));
  if (!plain.starts_with("_Z")) return plain;
  std::string name = Demangle(plain);
  for (size_t tag = name.find("[abi:"); tag != std::string::npos; tag = name.find("[abi:", tag)) {
    name.erase(tag, name.find(']', tag) + 1 - tag);
  }
  return name;
}

}  // namespace hookline
