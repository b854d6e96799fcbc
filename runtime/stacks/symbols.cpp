#include "hookline/stacks/symbols.h"

#include <elfutils/libdwelf.h>
#include <fmt/ranges.h>
#include <gelf.h>
#include <zlib.h>

#include <algorithm>
#include <span>

#include "hookline/support/error.h"
#include "symbol_table.h"

namespace hookline::stacks {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDebugRoot = "/usr/lib/debug";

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

std::optional<File> OpenByBuildId(std::span<const uint8_t> id) {
  if (id.size() < 2) return std::nullopt;
  return OpenIfThere(fmt::format("{}/.build-id/{:02x}/{:02x}.debug", kDebugRoot, id[0],
                                 fmt::join(id.subspan(1), "")));
}

}  // namespace

// libdwfl's own search ends by asking debuginfod servers, which a profiler must not do unasked.
std::optional<File> FindDebugFile(const CodeFile& code) {
  const fs::path root = kDebugRoot;
  const ElfHandle elf = OpenElf(code.file());
  if (elf == nullptr) return std::nullopt;
  const void* bits = nullptr;
  if (const ssize_t size = dwelf_elf_gnu_build_id(elf.get(), &bits); size > 1) {
    if (auto file = OpenByBuildId({static_cast<const uint8_t*>(bits), static_cast<size_t>(size)}))
      return file;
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

// The link is a path, a zero and a build id.
std::optional<File> FindDebugSupplement(const File& file) {
  const std::vector<Section> sections = ReadSections(file);
  const auto link = std::ranges::find(sections, ".gnu_debugaltlink", &Section::name);
  if (link == sections.end()) return std::nullopt;
  std::string text(std::min<uint64_t>(link->header.sh_size, 8192), '\0');
  file.ReadAt(link->header.sh_offset, text);
  const std::string path = text.substr(0, text.find('\0'));
  const std::span bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  if (auto found = OpenByBuildId(bytes.subspan(std::min(path.size() + 1, text.size()))))
    return found;
  std::error_code ignored;
  return OpenIfThere(fs::canonical(file.path(), ignored).parent_path() / path);
}

std::vector<Symbol> ReadSymbols(const CodeFile& code, const std::optional<File>& debug_file) {
  return SymbolTable(code, debug_file).All();
}

std::vector<Symbol> ReadIndirectSymbols(const CodeFile& code) {
  return SymbolTable(code, std::nullopt, STT_GNU_IFUNC).All();
}

const Symbol* SymbolAt(const std::vector<Symbol>& symbols, uint64_t address) {
  const auto next = std::ranges::upper_bound(symbols, address, {}, &Symbol::address);
  if (next == symbols.begin()) return nullptr;
  const Symbol& symbol =
      *std::ranges::lower_bound(symbols, std::prev(next)->address, {}, &Symbol::address);
  return address - symbol.address < symbol.size ? &symbol : nullptr;
}

}  // namespace hookline::stacks
