#include "hookline/doctor/binary.h"

#include <algorithm>
#include <tuple>

#include "census.h"
#include "elf_file.h"
#include "functions/module_file.h"
#include "hookline/selector/near_names.h"
#include "hookline/support/error.h"
#include "reasons.h"
#include "skip_list.h"

namespace hookline::doctor {
namespace {

std::string ProblemOf(bool has_zones, bool has_runtime, bool has_skip_list) {
  if (has_zones) return "";
  if (has_skip_list) return "was built with the flag, but no function is a zone";
  if (has_runtime) {
    return "has Hookline's runtime, but no zones; give the flag when compiling too";
  }
  return "was built without the flag; give Clang the output of `hookline flags` when compiling and "
         "linking. Its shared libraries may have it: ask about each";
}

}  // namespace

Binary ExamineBinary(const std::filesystem::path& path) {
  const ElfFile elf(path);
  const bool has_runtime = elf.HasSection(abi::kFlagsSection);
  const SkipList skips = ParseSkipList(elf.Contents(abi::kSkipsSection), path.string());

  Census census;
  bool has_guards = false;
  Binary binary{.path = std::filesystem::canonical(path),
                .shows_hookline = has_runtime || !skips.units.empty()};
  if (has_runtime) {
    for (const recorder::GuardedFunction& guarded : recorder::ReadGuardedFunctions(elf.file())) {
      census.AddGuarded(guarded);
      has_guards |= !guarded.is_manual;
      binary.has_zones |= !guarded.is_note;
    }
  }
  for (const SkippedFunction& skipped : skips.functions) census.AddSkipped(skipped);
  const bool lost_reasons = has_guards && skips.units.empty();
  census.AddSymbols(elf.FunctionSymbols(), skips, lost_reasons ? kUnknown : kNoFlag);
  binary.functions = census.TakeSorted();

  const std::string problem =
      lost_reasons ? "is stripped. It can be recorded, but only the unstripped file says which "
                     "functions were skipped, and why"
                   : ProblemOf(binary.has_zones, has_runtime, !skips.units.empty());
  if (!problem.empty()) binary.problem = fmt::format("{} {}", path.string(), problem);
  return binary;
}

std::vector<Function> Select(const Binary& binary, const Selector& selector) {
  std::vector<Function> matches;
  std::vector<std::string_view> names;
  for (const Function& function : binary.functions) {
    if (selector.Matches(function.name, function.file, binary.path, function.groups)) {
      matches.push_back(function);
    }
    names.push_back(function.name);
  }
  if (!matches.empty()) return matches;
  const bool by_name = selector.kind() == Selector::Kind::kName;
  const std::string near = by_name ? SuggestNearNames(selector.pattern(), names) : "";
  Fail("'{}' matches no function of {}{}", selector.text(), binary.path,
       by_name && near.empty() ? "; it may be in a shared library, or be an inline function that "
                                 "nothing uses or a helper inside a system header"
                               : near);
}

std::vector<ReasonCount> CountByReason(std::span<const Function> functions) {
  std::vector<ReasonCount> counts;
  for (const Function& function : functions) {
    const auto known = std::ranges::find(counts, function.reason, &ReasonCount::reason);
    ++(known != counts.end() ? *known : counts.emplace_back(function.reason, 0)).functions;
  }
  std::ranges::sort(counts, std::greater(), [](const ReasonCount& count) {
    return std::tuple(count.reason->instrumented, count.functions, count.reason->name);
  });
  return counts;
}

}  // namespace hookline::doctor
