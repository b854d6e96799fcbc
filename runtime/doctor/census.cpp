#include "census.h"

#include <algorithm>
#include <unordered_map>

#include "hookline/names/qualified_name.h"
#include "reasons.h"

namespace hookline::doctor {
namespace {

// What follows a dot marks a part or a copy that the optimiser made.
std::string WholeFunctionOf(const std::string& symbol) {
  return symbol.substr(0, symbol.find('.', 1));
}

bool IsOfTheRuntime(std::string_view symbol) {
  return symbol.starts_with("__hookline_") || symbol.find("8hookline") != std::string_view::npos;
}

// The table names the source file of a static function. It is only a hint: a linker may file a
// symbol that it made local under any name, or under an object's.
bool SeemsToLackTheFlag(const FunctionSymbol& symbol, const SkipList& skips) {
  return !skips.units.empty() && !skips.units.contains(symbol.unit) &&
         std::filesystem::path(symbol.unit).extension().string().starts_with(".c");
}

}  // namespace

void Census::AddGuarded(const recorder::GuardedFunction& guarded) {
  if (guarded.is_note) return;
  Function& function =
      Add(guarded.symbol, guarded.file, guarded.line, guarded.is_manual ? kManual : kGuarded);
  function.groups = guarded.groups;
  if (guarded.has_unguarded_copies) function.reason = &kPartial;
}

void Census::AddSkipped(const SkippedFunction& skipped) {
  Add(skipped.symbol, skipped.file, skipped.line, *ReasonFor(skipped.skip));
}

void Census::AddSymbols(const std::vector<FunctionSymbol>& symbols, const SkipList& skips,
                        const Reason& reason) {
  std::unordered_map<std::string_view, int> namesakes;
  for (const FunctionSymbol& symbol : symbols) ++namesakes[symbol.name];

  std::unordered_map<uint64_t, std::string_view> seen_at;
  std::vector<const FunctionSymbol*> unseen;
  for (const FunctionSymbol& symbol : symbols) {
    const bool is_other_static = namesakes[symbol.name] > 1 && SeemsToLackTheFlag(symbol, skips);
    if (!is_other_static && symbols_.contains(WholeFunctionOf(symbol.name))) {
      seen_at.emplace(symbol.address, symbol.name);
    } else if (!IsOfTheRuntime(symbol.name)) {
      unseen.push_back(&symbol);
    }
  }
  for (const FunctionSymbol* symbol : unseen) {
    const auto twin = seen_at.find(symbol->address);
    if (twin == seen_at.end()) {
      Add(symbol->name, "", 0, reason);
    } else if (QualifiedName(twin->second) != QualifiedName(symbol->name)) {
      Add(symbol->name, "", 0, kAlias);  // A constructor's second symbol is not worth a row.
    }
  }
}

std::vector<Function> Census::TakeSorted() {
  std::vector<Function> functions;
  functions.reserve(functions_.size());
  for (auto& [key, function] : functions_) functions.push_back(std::move(function));
  std::ranges::sort(functions, {}, [](const Function& function) {
    return std::tie(function.name, function.file, function.line, function.symbol);
  });
  return functions;
}

Function& Census::Add(const std::string& symbol, const std::string& file, uint32_t line,
                      const Reason& reason) {
  const bool is_manual = &reason == &kManual;
  const std::string whole = is_manual ? symbol : WholeFunctionOf(symbol);
  const auto [entry, is_new] = functions_.try_emplace({whole, file, is_manual ? line : 0});
  if (is_new) {
    entry->second = {is_manual ? symbol : QualifiedName(whole), whole, file, line, "", &reason};
  }
  if (!is_manual) symbols_.insert(whole);
  return entry->second;
}

}  // namespace hookline::doctor
