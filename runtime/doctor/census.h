#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include "elf_file.h"
#include "functions/module_file.h"
#include "hookline/doctor/binary.h"
#include "skip_list.h"

namespace hookline::doctor {

// Merges three accounts of a binary's functions. Give them in this order: the first account of a
// function stands.
class Census {
 public:
  void AddGuarded(const recorder::GuardedFunction& guarded);
  void AddSkipped(const SkippedFunction& skipped);
  // A symbol that the plugin never saw gets `reason`.
  void AddSymbols(const std::vector<FunctionSymbol>& symbols, const SkipList& skips,
                  const Reason& reason);

  std::vector<Function> TakeSorted();

 private:
  Function& Add(const std::string& symbol, const std::string& file, uint32_t line,
                const Reason& reason);

  // By symbol and file, and for a manual zone by line too.
  std::map<std::tuple<std::string, std::string, uint32_t>, Function> functions_;
  std::unordered_set<std::string> symbols_;
};

}  // namespace hookline::doctor
