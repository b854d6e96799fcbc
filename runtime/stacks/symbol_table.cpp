#include "symbol_table.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace hookline::stacks {

SymbolTable::SymbolTable(const CodeFile& code, const std::optional<File>& debug_file, int type) {
  Add(code.file(), type);
  if (debug_file) Add(*debug_file, type);
  std::ranges::sort(entries_, {}, &Entry::address);
}

void SymbolTable::Add(const File& file, int type) {
  const std::vector<Section> sections = ReadSections(file);
  std::vector<Elf64_Sym> piece(2048);
  for (const auto& [name, table] : sections) {
    if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
        table.sh_entsize != sizeof(Elf64_Sym) || table.sh_link >= sections.size()) {
      continue;
    }
    const Elf64_Shdr& strings = sections[table.sh_link].header;
    if (strings.sh_size > UINT32_MAX - string_bytes_) continue;
    for (uint64_t at = 0, bytes = 1; at < table.sh_size && bytes != 0; at += bytes) {
      bytes = file.ReadAt(table.sh_offset + at,
                          {reinterpret_cast<char*>(piece.data()),
                           std::min(std::span(piece).size_bytes(), table.sh_size - at)});
      for (const Elf64_Sym& each : std::span(piece).first(bytes / sizeof(Elf64_Sym))) {
        if (ELF64_ST_TYPE(each.st_info) != type || each.st_shndx == SHN_UNDEF ||
            each.st_size == 0 || each.st_name >= strings.sh_size) {
          continue;
        }
        entries_.push_back({each.st_value, static_cast<uint32_t>(each.st_size),
                            static_cast<uint32_t>(string_bytes_ + each.st_name)});
      }
    }
    strings_.push_back({&file, strings.sh_offset, strings.sh_size});
    string_bytes_ += strings.sh_size;
  }
}

std::string SymbolTable::NameOf(const Entry& entry) const {
  uint64_t at = entry.name;
  const Strings* strings = strings_.data();
  for (; at >= strings->size; ++strings) at -= strings->size;
  std::string name;
  std::array<char, 256> piece{};
  for (bool is_whole = false; !is_whole; at += piece.size()) {
    const std::string_view text(piece.data(), strings->file->ReadAt(strings->offset + at, piece));
    const std::string_view part = text.substr(0, text.find_first_of({"@\0", 2}));  // No version.
    name += part;
    is_whole = part.size() < piece.size();
  }
  return name;
}

std::vector<Symbol> SymbolTable::Ranked(std::span<const Entry> entries) const {
  std::vector<Symbol> symbols;
  for (const Entry& entry : entries) symbols.push_back({entry.address, entry.size, NameOf(entry)});
  // `read`, and not `__read` or `__GI___libc_read`.
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.name.find_first_not_of('_'), symbol.name.size(),
                      std::string_view(symbol.name));
  };
  std::ranges::sort(symbols, {}, rank);
  symbols.erase(std::ranges::unique(symbols, {}, rank).begin(), symbols.end());
  return symbols;
}

std::optional<Symbol> SymbolTable::At(uint64_t address) const {
  const auto next = std::ranges::upper_bound(entries_, address, {}, &Entry::address);
  if (next == entries_.begin()) return std::nullopt;
  const std::vector<Symbol> aliases = Ranked(
      {std::ranges::lower_bound(entries_, std::prev(next)->address, {}, &Entry::address), next});
  const Symbol* symbol = SymbolAt(aliases, address);
  return symbol != nullptr ? std::optional(*symbol) : std::nullopt;
}

std::vector<Symbol> SymbolTable::All() const { return Ranked(entries_); }

}  // namespace hookline::stacks
