#include "hookline/stacks/source_index.h"

#include <dwarf.h>

#include <algorithm>
#include <array>

#include "debug_image.h"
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

// Visits all below `root`, and enters those for which `visit` is true. Clang gives no links to
// siblings, so asking libdw for one after the children would read them again at every level.
template <typename Visit>
void WalkDies(Dwarf_Die root, Visit visit) {
  Dwarf* dwarf = dwarf_cu_getdwarf(root.cu);
  Dwarf_Die die;
  for (size_t depth = dwarf_child(&root, &die) == 0 ? 1 : 0; depth != 0;) {
    Dwarf_Die next{};
    if (visit(die) && dwarf_child(&die, &next) == 0) {
      ++depth;
    } else if (dwarf_siblingof(&die, &next) != 0) {
      // It then points to the zero that ends these siblings. More may follow.
      for (auto* at = static_cast<char*>(next.addr); depth != 0; ++at, --depth) {
        if (at == nullptr || dwarf_die_addr_die(dwarf, at, &next) == nullptr) return;
        if (*at != 0) break;
      }
    }
    die = next;
  }
}

format::SourceFrame NamedAfter(Dwarf_Die& function) {
  const std::string symbol = TextOf(function, DW_AT_linkage_name);
  return {.name = symbol.starts_with("_Z") ? QualifiedName(symbol) : TextOf(function, DW_AT_name),
          .symbol = symbol};
}

template <typename Extents>
void AddExtents(Dwarf_Die die, const auto& entry, Extents& extents) {
  Dwarf_Addr base = 0;
  Dwarf_Addr begin = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
    // What the linker dropped is left at 0.
    if (begin != 0 && begin < end) extents.push_back({begin, end, entry});
  }
}

template <typename Extent>
std::optional<decltype(Extent::entry)> EntryAt(const std::vector<Extent>& extents,
                                               uint64_t address) {
  const auto next = std::ranges::upper_bound(extents, address, {}, &Extent::begin);
  if (next == extents.begin() || std::prev(next)->end <= address) return std::nullopt;
  return std::prev(next)->entry;
}

constexpr auto kSourceSections = std::to_array<std::string_view>(
    {"info", "abbrev", "str", "str_offsets", "addr", "line", "line_str", "ranges", "rnglists"});

}  // namespace

SourceIndex::SourceIndex(const File& file)
    : image_(std::make_unique<DebugImage>(file, kSourceSections)) {
  while (std::optional<Dwarf_Die> unit = NextUnit()) {
    AddExtents(*unit, dwarf_dieoffset(&*unit), offsets_);
  }
  std::ranges::sort(offsets_, {}, &Extent<Dwarf_Off>::begin);
  image_->DropPages();
}

SourceIndex::~SourceIndex() = default;

size_t SourceIndex::held_bytes() const { return image_->held_bytes() + unit_bytes_; }

const std::string& SourceIndex::failure() const { return image_->failure(); }

void SourceIndex::ForgetUnits() {
  units_.clear();
  image_->Close();
  last_listed_ = nullptr;
  unit_bytes_ = last_listed_offset_ = 0;
}

void SourceIndex::NoteReading(Dwarf_Die& die) {
  constexpr uint64_t kMostMappedBytes = 1 << 20;
  const Dwarf_Off offset = dwarf_dieoffset(&die);
  if (offset - dropped_at_offset_ < kMostMappedBytes) return;
  dropped_at_offset_ = offset;
  image_->DropPages();
}

std::optional<Dwarf_Die> SourceIndex::NextUnit() {
  Dwarf_Die unit;
  if (dwarf_get_units(image_->dwarf(), last_listed_, &last_listed_, nullptr, nullptr, &unit,
                      nullptr) != 0) {
    return std::nullopt;
  }
  last_listed_offset_ = std::max(last_listed_offset_, dwarf_dieoffset(&unit));
  NoteReading(unit);
  return unit;
}

// GCC puts a lambda's code inside the function that defines it, so every scope is searched.
void SourceIndex::AddFunctions(Dwarf_Die unit_die, Unit& unit) {
  WalkDies(unit_die, [&](Dwarf_Die& die) {
    const int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram) {
      AddExtents(die, die, unit.functions);
      NoteReading(die);
    }
    return tag != DW_TAG_inlined_subroutine;
  });
}

SourceIndex::Unit* SourceIndex::UnitAt(uint64_t address) {
  // What libdw keeps of a unit's abbreviations and files, and of each row of its table of lines.
  constexpr size_t kUnitBytes = 48 << 10;
  constexpr size_t kLineBytes = 64;
  const std::optional<Dwarf_Off> offset = EntryAt(offsets_, address);
  if (!offset) return nullptr;
  if (const auto known = units_.find(*offset); known != units_.end()) return &known->second;
  if (unit_bytes_ > kMostHeldBytes) ForgetUnits();
  // libdw would list the units before it in one go, and leave a page of each mapped.
  while (last_listed_offset_ < *offset && NextUnit()) {
  }
  Dwarf_Die die;
  if (dwarf_offdie(image_->dwarf(), *offset, &die) == nullptr) return nullptr;

  Unit& unit = units_[*offset] = {.die = die};
  uint8_t kind = 0;
  Dwarf_Die split{};
  dwarf_cu_info(die.cu, nullptr, &kind, nullptr, &split, nullptr, nullptr, nullptr);
  const bool is_split = kind == DW_UT_skeleton && split.addr != nullptr;
  AddFunctions(is_split ? split : die, unit);
  std::ranges::sort(unit.functions, {}, &Extent<Dwarf_Die>::begin);
  image_->DropPages();

  Dwarf_Lines* lines = nullptr;
  size_t line_count = 0;
  dwarf_getsrclines(&die, &lines, &line_count);
  size_t split_bytes = 0;  // libdw maps that file by itself.
  if (is_split) elf_rawfile(dwarf_getelf(dwarf_cu_getdwarf(split.cu)), &split_bytes);
  unit_bytes_ += kUnitBytes + (line_count * kLineBytes) + split_bytes +
                 (unit.functions.capacity() * sizeof(Extent<Dwarf_Die>));
  image_->DropPages();
  return &unit;
}

format::SourceFrame SourceIndex::LineAt(uint64_t address) {
  Unit* unit = UnitAt(address);
  Dwarf_Line* line = unit != nullptr ? dwarf_getsrc_die(&unit->die, address) : nullptr;
  int number = 0;
  if (unit == nullptr || dwarf_lineno(line, &number) != 0) return {};
  return {.file = WholePath(unit->die, dwarf_linesrc(line, nullptr, nullptr)),
          .line = static_cast<uint32_t>(number)};
}

bool SourceIndex::HasInlinedCopies(uint64_t address) {
  Unit* unit = UnitAt(address);
  std::optional<Dwarf_Die> function =
      unit != nullptr ? EntryAt(unit->functions, address) : std::nullopt;
  const void* origin = function ? OriginOf(*function) : nullptr;
  if (origin == nullptr) return false;
  if (!unit->inlined_origins) {
    unit->inlined_origins.emplace();
    if (Dwarf_Die whole; dwarf_diecu(&*function, &whole, nullptr, nullptr) != nullptr) {
      WalkDies(whole, [&origins = *unit->inlined_origins](Dwarf_Die& die) {
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) origins.insert(OriginOf(die));
        return true;
      });
    }
    image_->DropPages();
  }
  return unit->inlined_origins->contains(origin);
}

std::vector<format::SourceFrame> SourceIndex::FramesAt(uint64_t address) {
  Unit* unit = UnitAt(address);
  if (unit == nullptr) return {format::SourceFrame()};
  std::optional<Dwarf_Die> scope = EntryAt(unit->functions, address);
  std::vector<format::SourceFrame> frames = {scope ? NamedAfter(*scope) : format::SourceFrame()};
  Dwarf_Files* files = nullptr;
  if (scope) dwarf_getsrcfiles(&unit->die, &files, nullptr);
  while (scope && (scope = ScopeInside(*scope, address))) {
    if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) continue;
    frames.back().file = WholePath(
        unit->die, dwarf_filesrc(files, NumberOf(*scope, DW_AT_call_file), nullptr, nullptr));
    frames.back().line = NumberOf(*scope, DW_AT_call_line);
    image_->DropPages();  // Names lie anywhere, and reading a byte may map 2 MB.
    frames.push_back(NamedAfter(*scope));
  }
  format::SourceFrame innermost = LineAt(address);
  frames.back().file = std::move(innermost.file);
  frames.back().line = innermost.line;
  image_->DropPages();
  return frames;
}

}  // namespace hookline::stacks
