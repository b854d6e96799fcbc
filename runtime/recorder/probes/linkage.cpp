#include "probes/linkage.h"

#include <gelf.h>

#include <algorithm>

#include "kernel/perf_events.h"

namespace hookline::recorder {

Linkage::Linkage(const stacks::CodeFile& code) : code_(code) {
  const stacks::ElfHandle elf = stacks::OpenElf(code.file());
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if ((header.sh_flags & SHF_EXECINSTR) != 0) AddCalls(header.sh_addr, header.sh_size);
    if (header.sh_type != SHT_RELA) continue;
    Elf_Data* relocations = elf_getdata(section, nullptr);
    Elf_Data* symbols = elf_getdata(elf_getscn(elf.get(), header.sh_link), nullptr);
    GElf_Rela relocation{};
    for (int i = 0; gelf_getrela(relocations, i, &relocation) != nullptr; ++i) {
      GElf_Sym symbol{};
      gelf_getsym(symbols, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol);
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
        functions_by_slot_[relocation.r_offset] = symbol.st_value;
      }
    }
  }
  std::ranges::sort(calls_);
}

void Linkage::AddCalls(uint64_t address, uint64_t size) {
  constexpr uint64_t kCallBytes = 5;
  const std::string bytes = code_.CodeAt(address, std::min(size, code_.file().Size()));
  for (size_t at = 0; (at = bytes.find('\xe8', at)) != std::string::npos; ++at) {
    std::string_view rest = std::string_view(bytes).substr(at + 1);
    const uint64_t target = address + at + kCallBytes + TakeField<int32_t>(rest);
    if (code_.OffsetOf(target)) calls_.emplace_back(target, address + at);
  }
}

std::vector<uint64_t> Linkage::LikelyCallsOf(uint64_t function) const {
  std::vector<uint64_t> places;
  for (auto call = std::ranges::lower_bound(calls_, std::pair(function, uint64_t{0}));
       call != calls_.end() && call->first == function; ++call) {
    places.push_back(call->second);
  }
  return places;
}

// `jmp [rip + distance]`, perhaps after `endbr64` and `bnd`.
std::optional<uint64_t> Linkage::SlotOfStub(uint64_t address) const {
  constexpr size_t kStubBytes = 16;
  const std::string bytes = code_.CodeAt(address, kStubBytes);
  std::string_view rest = bytes;
  for (const std::string_view optional : {"\xf3\x0f\x1e\xfa", "\xf2"}) {
    if (rest.starts_with(optional)) rest.remove_prefix(optional.size());
  }
  if (!rest.starts_with("\xff\x25")) return std::nullopt;
  rest.remove_prefix(2);
  const auto distance = TakeField<int32_t>(rest);
  return address + (bytes.size() - rest.size()) + distance;
}

std::optional<uint64_t> Linkage::OwnFunctionAt(uint64_t slot) const {
  const auto found = functions_by_slot_.find(slot);
  return found != functions_by_slot_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace hookline::recorder
