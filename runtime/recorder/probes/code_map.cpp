#include "probes/code_map.h"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <cstdlib>

#include "kernel/perf_events.h"

namespace hookline::recorder {

CodeMap::CodeMap(const stacks::CodeFile& code, const std::vector<stacks::Symbol>& symbols)
    : code_(code),
      symbols_(symbols),
      elf_(stacks::OpenElf(code.file())),
      rules_(dwarf_getcfi_elf(elf_.get()), dwarf_cfi_end) {
  size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* found = elf_strptr(elf_.get(), names, header.sh_name);
    const std::string_view name = found != nullptr ? found : "";
    if (name.starts_with(".plt") || name == ".iplt") {
      stubs_.push_back({header.sh_addr, header.sh_addr + header.sh_size});
    }
    const Elf_Data* data = name == ".eh_frame" ? elf_rawdata(section, nullptr) : nullptr;
    if (data != nullptr && data->d_buf != nullptr) {
      ReadUnwindTable({static_cast<const char*>(data->d_buf), data->d_size}, header.sh_addr);
    }
  }
  std::ranges::sort(described_, {}, [](const Described& each) { return each.range.begin; });
}

// libdw tells neither a function's extent nor whether it has a table of handlers. Addresses are
// taken to be 32 bits and relative, as in all but the large code model, where they come out wrong
// and lie in no code.
void CodeMap::ReadUnwindTable(std::string_view table, uint64_t address) {
  for (std::string_view rest = table; const auto size = TakeField<uint32_t>(rest);) {
    if (size > rest.size()) return;
    std::string_view entry = rest.substr(0, size);
    rest.remove_prefix(size);
    if (const bool is_common_part = TakeField<uint32_t>(entry) == 0; is_common_part) continue;
    const uint64_t here = address + (entry.data() - table.data());
    const uint64_t begin = here + TakeField<int32_t>(entry);
    const uint64_t end = begin + TakeField<uint32_t>(entry);
    const bool has_handlers = TakeField<uint8_t>(entry) != 0;
    if (begin < end && code_.OffsetOf(begin) && code_.OffsetOf(end - 1)) {
      described_.push_back({{begin, end}, has_handlers});
    }
  }
}

const CodeMap::Described* CodeMap::DescribedAt(uint64_t address) const {
  const auto next = std::ranges::upper_bound(
      described_, address, {}, [](const Described& each) { return each.range.begin; });
  return next != described_.begin() && next[-1].range.Holds(address) ? &next[-1] : nullptr;
}

std::optional<CodeRange> CodeMap::RangeAt(uint64_t address) const {
  if (std::ranges::any_of(stubs_, [&](CodeRange stub) { return stub.Holds(address); })) return {};
  if (const stacks::Symbol* symbol = stacks::SymbolAt(symbols_, address)) {
    return CodeRange{symbol->address, symbol->address + symbol->size};
  }
  const Described* described = DescribedAt(address);
  return described != nullptr ? std::optional(described->range) : std::nullopt;
}

bool CodeMap::HasLandingPads(uint64_t address) const {
  const Described* described = DescribedAt(address);
  return described != nullptr && described->has_landing_pads;
}

bool CodeMap::HasFrameAt(uint64_t address) const {
  constexpr uint64_t kStackPointer = 7;
  Dwarf_Frame* frame = nullptr;
  if (rules_ == nullptr || dwarf_cfi_addrframe(rules_.get(), address, &frame) != 0) return false;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count == 0) return false;
  return count != 1 || steps->atom != DW_OP_bregx || steps->number != kStackPointer ||
         steps->number2 != sizeof(uint64_t);
}

}  // namespace hookline::recorder
