#include "functions/module_file.h"

#include <gelf.h>

#include <climits>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "hookline/abi/module.h"
#include "hookline/format/varint.h"
#include "hookline/support/error.h"

namespace hookline::recorder {
namespace {

class Sections {
 public:
  explicit Sections(const File& file) : file_(file), file_bytes_(file.Size()) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(
        elf_begin(file.descriptor(), ELF_C_READ, nullptr), elf_end);
    size_t names = 0;
    if (elf == nullptr || elf_getshdrstrndx(elf.get(), &names) != 0) {
      Fail("cannot read {} as ELF: {}", file.path(), elf_errmsg(-1));
    }
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
      GElf_Shdr header{};
      if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_ALLOC) == 0) continue;
      const char* name = elf_strptr(elf.get(), names, header.sh_name);
      headers_.emplace_back(name != nullptr ? name : "", header);
    }
  }

  // Some linkers give a name several sections, one for each set of flags.
  [[nodiscard]] std::vector<GElf_Shdr> Named(std::string_view name) const {
    std::vector<GElf_Shdr> found;
    for (const auto& [its_name, header] : headers_) {
      if (its_name == name) found.push_back(header);
    }
    return found;
  }

  [[nodiscard]] std::string Read(uint64_t offset, uint64_t size) const {
    std::string bytes(std::min(size, file_bytes_), '\0');
    bytes.resize(file_.ReadAt(offset, bytes));
    return bytes;
  }

  [[nodiscard]] std::string TextAt(uint64_t address) const {
    const std::string bytes = ReadAt(address, PATH_MAX);
    return bytes.substr(0, bytes.find('\0'));
  }

  const std::string& PathAt(uint64_t address) {
    const auto [entry, is_new] = paths_.try_emplace(address);
    if (is_new) {
      int32_t folder_offset = 0;
      ReadAt(address, sizeof folder_offset)
          .copy(reinterpret_cast<char*>(&folder_offset), sizeof folder_offset);
      entry->second = TextAt(address + folder_offset) + TextAt(address + sizeof folder_offset);
    }
    return entry->second;
  }

 private:
  [[nodiscard]] std::string ReadAt(uint64_t address, uint64_t size) const {
    for (const auto& [name, header] : headers_) {
      if (header.sh_type == SHT_PROGBITS && address - header.sh_addr < header.sh_size) {
        return Read(header.sh_offset + (address - header.sh_addr), size);
      }
    }
    return "";
  }

  const File& file_;
  uint64_t file_bytes_;
  std::vector<std::pair<std::string, GElf_Shdr>> headers_;
  std::unordered_map<uint64_t, std::string> paths_;
};

uint64_t HashOf(const GuardedFunction& function) {
  return abi::HashIdentity(function.symbol, function.local_to_file ? function.file : "");
}

std::unordered_set<uint64_t> ReadInlinedHashes(const Sections& sections) {
  std::unordered_set<uint64_t> hashes;
  for (const GElf_Shdr& section : sections.Named(abi::kInlinedSection)) {
    const std::string bytes = sections.Read(section.sh_offset, section.sh_size);
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      uint64_t hash = 0;
      std::memcpy(&hash, &bytes[at], sizeof hash);
      hashes.insert(hash);
    }
  }
  return hashes;
}

}  // namespace

std::vector<GuardedFunction> ReadGuardedFunctions(const File& module) {
  Sections sections(module);
  const std::vector<GElf_Shdr> flags = sections.Named(abi::kFlagsSection);
  if (flags.size() != 1) Fail("{} has no section named {}", module.path(), abi::kFlagsSection);
  std::unordered_set<uint64_t> inlined = ReadInlinedHashes(sections);

  std::vector<GuardedFunction> functions;
  for (const GElf_Shdr& section : sections.Named(abi::kFunctionsSection)) {
    const std::string bytes = sections.Read(section.sh_offset, section.sh_size);
    for (size_t at = 0; at + sizeof(abi::Descriptor) < bytes.size();) {
      abi::Descriptor descriptor{};
      std::memcpy(&descriptor, &bytes[at], sizeof descriptor);
      const uint64_t address = section.sh_addr + at;
      const uint64_t flag_index = address + descriptor.flag_offset - flags.front().sh_addr;
      uint64_t line_and_traits = 0;
      const char* symbol = format::GetVarint(&bytes[at + sizeof descriptor],
                                             bytes.data() + bytes.size(), line_and_traits);
      if (symbol == nullptr || flag_index >= flags.front().sh_size) {
        Fail("{} is damaged, or was built with -fno-zero-initialized-in-bss and GNU as",
             module.path());
      }

      GuardedFunction& function = functions.emplace_back();
      function.flag_index = flag_index;
      function.line = line_and_traits >> abi::kTraitBits;
      at = symbol - bytes.data();
      if ((line_and_traits & abi::kManual) != 0) {
        abi::ManualSite site{};
        at += bytes.copy(reinterpret_cast<char*>(&site), sizeof site, at);
        function.symbol = sections.TextAt(address + site.name_offset);
        function.file = sections.TextAt(address + descriptor.file_offset);
        function.rgb = site.rgb;
        function.is_manual = function.local_to_file = true;
        function.is_note = (line_and_traits & abi::kNote) != 0;
        continue;
      }
      function.symbol = symbol;
      function.file = sections.PathAt(address + descriptor.file_offset);
      at += function.symbol.size() + 1;
      if ((line_and_traits & abi::kHasGroups) != 0 && at < bytes.size()) {
        function.groups = &bytes[at];
        at += function.groups.size() + 1;
      }
      function.local_to_file = (line_and_traits & abi::kLocalToFile) != 0;
      function.has_unguarded_copies = (line_and_traits & abi::kInlinedInItsFile) != 0;
      if ((line_and_traits & abi::kForInlinedCopies) == 0) {
        inlined.erase(HashOf(function) + abi::kExpectsGuard);
      }
    }
  }
  for (GuardedFunction& function : functions) {
    const uint64_t hash = HashOf(function);
    function.has_unguarded_copies |=
        inlined.contains(hash) || inlined.contains(hash + abi::kExpectsGuard);
  }
  return functions;
}

}  // namespace hookline::recorder
