#include "hookline/stacks/source_index.h"

#include <dwarf.h>

#include <algorithm>

#include "hookline/names/qualified_name.h"

namespace hookline::stacks {
namespace {

std::string TextOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
  return text != nullptr ? text : "";
}

Dwarf_Word NumberOf(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
  return number;
}

std::string WholePath(Dwarf_Die& unit, const char* path) {
  if (path == nullptr) return "";
  return (std::filesystem::path(TextOf(unit, DW_AT_comp_dir)) / path).lexically_normal();
}

std::optional<Dwarf_Die> ScopeInside(Dwarf_Die& scope, uint64_t address) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
        dwarf_haspc(&child, address) == 1) {
      return child;
    }
  }
  return std::nullopt;
}

// What a function's copies, inlined or not, have in common. Null if it has none.
const void* OriginOf(Dwarf_Die& copy) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin{};
  dwarf_formref_die(dwarf_attr(&copy, DW_AT_abstract_origin, &attribute), &origin);
  return origin.addr;
}

void AddInlinedOrigins(Dwarf_Die scope, std::unordered_set<const void*>& origins) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) origins.insert(OriginOf(child));
    AddInlinedOrigins(child, origins);
  }
}

format::SourceFrame NamedAfter(Dwarf_Die& function) {
  const std::string symbol = TextOf(function, DW_AT_linkage_name);
  return {.name = symbol.starts_with("_Z") ? QualifiedName(symbol) : TextOf(function, DW_AT_name),
          .symbol = symbol};
}

}  // namespace

SourceIndex::SourceIndex(const File& file)
    : elf_(OpenElf(file)),
      dwarf_(elf_ ? dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end) {
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    AddExtents(unit, units_);
  }
  std::ranges::sort(units_, {}, &Extent::begin);
}

void SourceIndex::AddExtents(Dwarf_Die die, Extents& extents) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
    // What the linker dropped is left at 0.
    if (begin != 0 && begin < end) extents.push_back({begin, end, die});
  }
}

// GCC puts a lambda's code inside the function that defines it, so every scope is searched.
void SourceIndex::AddFunctions(Dwarf_Die scope, Extents& extents) {
  Dwarf_Die child;
  for (int end = dwarf_child(&scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) AddExtents(child, extents);
    if (tag != DW_TAG_inlined_subroutine) AddFunctions(child, extents);
  }
}

std::optional<Dwarf_Die> SourceIndex::Find(const Extents& extents, uint64_t address) {
  const auto next = std::ranges::upper_bound(extents, address, {}, &Extent::begin);
  if (next == extents.begin() || std::prev(next)->end <= address) return std::nullopt;
  return std::prev(next)->die;
}

const SourceIndex::Extents& SourceIndex::FunctionsOf(Dwarf_Die unit) {
  const auto [entry, is_new] = functions_.try_emplace(unit.cu);
  if (!is_new) return entry->second;
  uint8_t kind = 0;
  Dwarf_Die split{};
  dwarf_cu_info(unit.cu, nullptr, &kind, nullptr, &split, nullptr, nullptr, nullptr);
  AddFunctions(kind == DW_UT_skeleton && split.addr != nullptr ? split : unit, entry->second);
  std::ranges::sort(entry->second, {}, &Extent::begin);
  return entry->second;
}

format::SourceFrame SourceIndex::LineAt(uint64_t address) {
  std::optional<Dwarf_Die> unit = Find(units_, address);
  Dwarf_Line* line = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
  int number = 0;
  if (dwarf_lineno(line, &number) != 0) return {};
  return {.file = WholePath(*unit, dwarf_linesrc(line, nullptr, nullptr)),
          .line = static_cast<uint32_t>(number)};
}

bool SourceIndex::HasInlinedCopies(uint64_t address) {
  const std::optional<Dwarf_Die> unit = Find(units_, address);
  std::optional<Dwarf_Die> function = unit ? Find(FunctionsOf(*unit), address) : std::nullopt;
  const void* origin = function ? OriginOf(*function) : nullptr;
  if (origin == nullptr) return false;
  const auto [origins, is_new] = inlined_origins_.try_emplace(function->cu);
  if (Dwarf_Die whole; is_new && dwarf_diecu(&*function, &whole, nullptr, nullptr) != nullptr) {
    AddInlinedOrigins(whole, origins->second);
  }
  return origins->second.contains(origin);
}

std::vector<format::SourceFrame> SourceIndex::FramesAt(uint64_t address) {
  std::optional<Dwarf_Die> unit = Find(units_, address);
  std::optional<Dwarf_Die> scope = unit ? Find(FunctionsOf(*unit), address) : std::nullopt;
  std::vector<format::SourceFrame> frames = {scope ? NamedAfter(*scope) : format::SourceFrame()};
  Dwarf_Files* files = nullptr;
  if (scope) dwarf_getsrcfiles(&*unit, &files, nullptr);
  while (scope && (scope = ScopeInside(*scope, address))) {
    if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) continue;
    frames.back().file =
        WholePath(*unit, dwarf_filesrc(files, NumberOf(*scope, DW_AT_call_file), nullptr, nullptr));
    frames.back().line = NumberOf(*scope, DW_AT_call_line);
    frames.push_back(NamedAfter(*scope));
  }
  format::SourceFrame innermost = LineAt(address);
  frames.back().file = std::move(innermost.file);
  frames.back().line = innermost.line;
  return frames;
}

}  // namespace hookline::stacks
