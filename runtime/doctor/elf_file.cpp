#include "elf_file.h"

#include <array>

#include "hookline/support/error.h"

namespace hookline::doctor {
namespace {

// Opening a pipe would wait for a writer.
File OpenRegularFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored)) {
    Fail("{} is not a regular file; name a program or shared library", path.string());
  }
  return File::OpenForReading(path);
}

[[noreturn]] void RefuseUnlinked(const File& file) {
  Fail("{} is not linked yet; name the program or shared library that it goes into", file.path());
}

GElf_Shdr HeaderOf(Elf_Scn* section) {
  GElf_Shdr header{};
  gelf_getshdr(section, &header);
  return header;
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& path) : file_(OpenRegularFile(path)) {
  std::array<char, SELFMAG> magic{};
  const std::string_view start(magic.data(), file_.ReadAt(0, magic));
  if (start.starts_with("#!")) {
    Fail("{} is a script; name the program that it starts (libtool keeps that in .libs)",
         file_.path());
  }
  if (start == "!<ar" || start == "!<th" || start == "BC\xc0\xde") RefuseUnlinked(file_);
  if (start != ELFMAG) Fail("{} is not a Linux program or shared library (ELF)", file_.path());
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file_.descriptor(), ELF_C_READ, nullptr));
  RequireLinkedCode();
}

void ElfFile::RequireLinkedCode() const {
  GElf_Ehdr header{};
  if (gelf_getehdr(elf_.get(), &header) == nullptr) Fail("{} is cut or damaged", file_.path());
  if (header.e_type == ET_REL) RefuseUnlinked(file_);
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN) {
    Fail("{} is ELF, but neither a program nor a shared library", file_.path());
  }
  if (header.e_shoff == 0) {
    Fail("{} has lost its section headers, which recording needs; use plain `strip`", file_.path());
  }
  if (!HasSection(".shstrtab") && !HasSection(".text")) Fail("{} is cut or damaged", file_.path());
  if (HeaderOf(Find(".text")).sh_type == SHT_NOBITS) {
    Fail("{} holds only debug information; name the program itself", file_.path());
  }
}

Elf_Scn* ElfFile::Find(std::string_view name) const {
  size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    const char* its_name = elf_strptr(elf_.get(), names, HeaderOf(section).sh_name);
    if (its_name != nullptr && its_name == name) return section;
  }
  return nullptr;
}

std::string_view ElfFile::Contents(std::string_view section_name) const {
  Elf_Scn* section = Find(section_name);
  if (section == nullptr) return {};
  if ((HeaderOf(section).sh_flags & SHF_COMPRESSED) != 0 && elf_compress(section, 0, 0) < 0) {
    Fail("cannot decompress {} of {}: {}", section_name, file_.path(), elf_errmsg(-1));
  }
  const Elf_Data* data = elf_getdata(section, nullptr);
  if (data == nullptr) Fail("{} is cut or damaged", file_.path());
  if (data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

std::vector<FunctionSymbol> ElfFile::FunctionSymbols() const {
  Elf_Scn* table = Find(".symtab");
  Elf_Data* data = elf_getdata(table, nullptr);
  const size_t names = HeaderOf(table).sh_link;
  std::vector<FunctionSymbol> symbols;
  std::string unit;
  GElf_Sym symbol{};
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* name = elf_strptr(elf_.get(), names, symbol.st_name);
    if (name == nullptr) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type == STT_FILE) unit = name;
    if (type != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
    symbols.push_back({name, symbol.st_value, is_local ? unit : ""});
  }
  return symbols;
}

}  // namespace hookline::doctor
