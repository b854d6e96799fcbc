#include "probes/plain_module.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <utility>

#include "functions/module_file.h"
#include "hookline/names/qualified_name.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

abi::FileIdentity IdentityOf(const File& file) {
  struct stat status{};
  fstat(file.descriptor(), &status);
  return abi::FileIdentity::Of(status);
}

// An ifunc picks code to suit the processor, so the recorder's own copy of the same library has
// made the same choice. No library is loaded to find out.
std::optional<uint64_t> ChoiceOfIfunc(const stacks::CodeFile& code, const std::string& symbol) {
  const std::unique_ptr<void, int (*)(void*)> library(
      dlopen(code.path().c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
  const link_map* loaded = nullptr;
  struct stat status{};
  if (library == nullptr || dlinfo(library.get(), RTLD_DI_LINKMAP, &loaded) != 0 ||
      stat(loaded->l_name, &status) != 0 ||
      abi::FileIdentity::Of(status) != IdentityOf(code.file())) {
    return std::nullopt;
  }
  const uint64_t address =
      reinterpret_cast<uintptr_t>(dlsym(library.get(), symbol.c_str())) - loaded->l_addr;
  return code.OffsetOf(address) ? std::optional(address) : std::nullopt;
}

}  // namespace

PlainModule::PlainModule(File file, std::string path)
    : code_(std::move(file), std::move(path)), identity_(IdentityOf(code_.file())) {}

bool PlainModule::HasChanged() const { return IdentityOf(code_.file()) != identity_; }

const std::vector<std::string>& PlainModule::hooked_names() {
  if (hooked_names_) return *hooked_names_;
  hooked_names_.emplace();
  try {
    for (GuardedFunction& found : ReadGuardedFunctions(code_.file())) {
      hooked_names_->push_back(found.is_manual ? found.symbol : QualifiedName(found.symbol));
      if (!found.is_manual) hooked_symbols_.insert(std::move(found.symbol));
    }
  } catch (const Error&) {
    hooked_names_->clear();  // If it has hooks, the catalog tells why they cannot be read.
  }
  return *hooked_names_;
}

const CodeMap& PlainModule::map() {
  if (map_) return *map_;
  hooked_names();
  all_symbols_ = stacks::ReadSymbols(code_, stacks::FindDebugFile(code_));
  return map_.emplace(code_, all_symbols_);
}

bool PlainModule::HasHooks(const stacks::Symbol& symbol) const {
  if (hooked_names_->empty()) return false;
  return hooked_symbols_.contains(symbol.name.substr(0, symbol.name.find('.', 1))) ||
         hooked_symbols_.contains(symbol.name) || symbol.name.starts_with("__hookline") ||
         symbol.name.find("8hookline") != std::string::npos;
}

const std::vector<PlainSymbol>& PlainModule::symbols() {
  if (symbols_) return *symbols_;
  std::set<uint64_t> hooked;
  for (const stacks::Symbol& symbol : map().symbols()) {
    if (HasHooks(symbol)) hooked.insert(symbol.address);
  }
  symbols_.emplace();
  for (const stacks::Symbol& symbol : stacks::ReadIndirectSymbols(code_)) {
    const std::optional<uint64_t> choice = ChoiceOfIfunc(code_, symbol.name);
    symbols_->push_back({choice.value_or(symbol.address), QualifiedName(symbol.name), symbol.name,
                         /*is_indirect=*/!choice});
  }
  for (const stacks::Symbol& symbol : all_symbols_) {
    if (hooked.contains(symbol.address) || IsColdPart(symbol)) continue;
    symbols_->push_back({symbol.address, QualifiedName(symbol.name), symbol.name});
  }
  std::ranges::sort(*symbols_, {}, [](const PlainSymbol& each) {
    return std::tuple(each.address, each.symbol.find_first_not_of('_'), each.symbol.size(),
                      std::string_view(each.symbol));
  });
  return *symbols_;
}

const std::vector<ProbeExit>& PlainModule::landings() {
  if (!landings_) landings_ = FindLandings(map());
  return *landings_;
}

ProbePlan PlainModule::Plan(const PlainSymbol& symbol) {
  if (symbol.is_indirect) Fail("it is an ifunc, and which code it picks here is unknown");
  return PlanProbes(map(), symbol.address, [this](uint64_t address) {
    const stacks::Symbol* callee = stacks::SymbolAt(all_symbols_, address);
    return callee != nullptr && HasHooks(*callee);
  });
}

format::Function PlainModule::Describe(const PlainSymbol& symbol) {
  if (!source_) source_.emplace(code_.file());
  format::SourceFrame place = source_->FramesAt(symbol.address).front();
  return {.name = symbol.name,
          .symbol = symbol.symbol,
          .file = std::move(place.file),
          .line = place.line,
          .module = path(),
          .has_unguarded_copies = source_->HasInlinedCopies(symbol.address)};
}

}  // namespace hookline::recorder
