#include "hookline/stacks/code_file.h"

#include <gelf.h>

#include <utility>

namespace hookline::stacks {

namespace {

ElfHandle BeginElf(const File& file, Elf_Cmd way) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  ElfHandle elf(elf_begin(file.descriptor(), way, nullptr), elf_end);
  if (elf_kind(elf.get()) != ELF_K_ELF) elf.reset();
  return elf;
}

}  // namespace

ElfHandle OpenElf(const File& file) {
  return BeginElf(file, file.Size() > kMostCopiedBytes ? ELF_C_READ_MMAP : ELF_C_READ);
}

std::vector<Section> ReadSections(const File& file) {
  const ElfHandle elf = BeginElf(file, ELF_C_READ);
  size_t names = 0;
  elf_getshdrstrndx(elf.get(), &names);
  std::vector<Section> sections;
  for (Elf64_Shdr header{};
       gelf_getshdr(elf_getscn(elf.get(), sections.size()), &header) != nullptr;) {
    const char* name = elf_strptr(elf.get(), names, header.sh_name);
    sections.push_back({name != nullptr ? name : "", header});
  }
  return sections;
}

CodeFile::CodeFile(File file, std::string path) : file_(std::move(file)), path_(std::move(path)) {
  const ElfHandle elf = OpenElf(file_);
  GElf_Phdr header{};
  for (int i = 0; gelf_getphdr(elf.get(), i, &header) != nullptr; ++i) {
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
      segments_.push_back({header.p_offset, header.p_vaddr, header.p_filesz});
    }
  }
}

std::optional<uint64_t> CodeFile::AddressAt(uint64_t offset) const {
  for (const Segment& segment : segments_) {
    if (offset - segment.offset < segment.size) return offset - segment.offset + segment.address;
  }
  return std::nullopt;
}

std::optional<uint64_t> CodeFile::OffsetOf(uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address - segment.address < segment.size) return address - segment.address + segment.offset;
  }
  return std::nullopt;
}

std::string CodeFile::CodeAt(uint64_t address, size_t size) const {
  const std::optional<uint64_t> offset = OffsetOf(address);
  std::string code(offset ? size : 0, '\0');
  code.resize(file_.ReadAt(offset.value_or(0), code));
  return code;
}

}  // namespace hookline::stacks
