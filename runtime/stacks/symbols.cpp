#include "hookline/stacks/symbols.h"

#include <elfutils/libdwelf.h>
#include <fmt/ranges.h>
#include <gelf.h>
#include <zlib.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "hookline/support/error.h"

namespace hookline::stacks {
namespace {

namespace fs = std::filesystem;

std::optional<File> OpenIfThere(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return File::OpenForReading(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

uint32_t CrcOf(const File& file) {
  std::vector<char> buffer(size_t{1} << 18);
  uLong crc = 0;
  for (uint64_t at = 0; at < file.Size(); at += buffer.size()) {
    const size_t count = file.ReadAt(at, buffer);
    crc = crc32(crc, reinterpret_cast<const Bytef*>(buffer.data()), count);
  }
  return crc;
}

void AddFunctionSymbols(const File& file, std::vector<Symbol>& symbols, int type = STT_FUNC) {
  const ElfHandle elf = OpenElf(file);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym entry{};
    for (int i = 0; gelf_getsym(data, i, &entry) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, entry.st_name);
      if (GELF_ST_TYPE(entry.st_info) != type || entry.st_shndx == SHN_UNDEF ||
          entry.st_size == 0 || name == nullptr) {
        continue;
      }
      const std::string_view versioned = name;
      symbols.push_back(
          {entry.st_value, entry.st_size, std::string(versioned.substr(0, versioned.find('@')))});
    }
  }
}

}  // namespace

// libdwfl's own search ends by asking debuginfod servers, which a profiler must not do unasked.
std::optional<File> FindDebugFile(const CodeFile& code) {
  const fs::path root = "/usr/lib/debug";
  const ElfHandle elf = OpenElf(code.file());
  if (elf == nullptr) return std::nullopt;
  const void* bits = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(elf.get(), &bits); size > 1) {
    const std::span id(static_cast<const uint8_t*>(bits), size);
    const std::string name =
        fmt::format(".build-id/{:02x}/{:02x}.debug", id[0], fmt::join(id.subspan(1), ""));
    if (auto file = OpenIfThere(root / name)) return file;
  }
  GElf_Word crc = 0;
  const char* link = dwelf_elf_gnu_debuglink(elf.get(), &crc);
  if (link == nullptr) return std::nullopt;
  const fs::path folder = fs::path(code.path()).parent_path();
  for (const fs::path& place : {folder, folder / ".debug", root / folder.relative_path()}) {
    if (auto file = OpenIfThere(place / link); file && CrcOf(*file) == crc) return file;
  }
  return std::nullopt;
}

std::vector<Symbol> ReadSymbols(const CodeFile& code, const std::optional<File>& debug_file) {
  std::vector<Symbol> symbols;
  AddFunctionSymbols(code.file(), symbols);
  if (debug_file) AddFunctionSymbols(*debug_file, symbols);
  // `read`, and not `__read` or `__GI___libc_read`.
  const auto rank = [](const Symbol& symbol) {
    return std::tuple(symbol.address, symbol.name.find_first_not_of('_'), symbol.name.size(),
                      std::string_view(symbol.name));
  };
  std::ranges::sort(symbols, {}, rank);
  symbols.erase(std::ranges::unique(symbols, {}, rank).begin(), symbols.end());
  return symbols;
}

std::vector<Symbol> ReadIndirectSymbols(const CodeFile& code) {
  std::vector<Symbol> symbols;
  AddFunctionSymbols(code.file(), symbols, STT_GNU_IFUNC);
  return symbols;
}

const Symbol* SymbolAt(const std::vector<Symbol>& symbols, uint64_t address) {
  const auto next = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  if (next == symbols.begin()) return nullptr;
  const Symbol& symbol =
      *std::ranges::lower_bound(symbols, std::prev(next)->address, {}, &Symbol::address);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

}  // namespace hookline::stacks
