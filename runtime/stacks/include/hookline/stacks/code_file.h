#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hookline/support/file.h"

struct Elf;

namespace hookline::stacks {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

// A mapped file that is overwritten meanwhile would end the recorder. Up to this size, what is
// needed of a file is therefore copied.
inline constexpr uint64_t kMostCopiedBytes = 32 << 20;

// Null unless it is ELF. It must not outlive `file`, and is for one thread.
ElfHandle OpenElf(const File& file);

struct Section {
  std::string name;
  Elf64_Shdr header;
};

// By index. Empty unless it is ELF.
std::vector<Section> ReadSections(const File& file);

// A program or shared library, held open so that it outlasts its name. Any thread may use it.
class CodeFile {
 public:
  // `path` is what the program called it.
  CodeFile(File file, std::string path);

  // Between places in the file and the addresses that its symbols use, for executable code.
  [[nodiscard]] std::optional<uint64_t> AddressAt(uint64_t offset) const;
  [[nodiscard]] std::optional<uint64_t> OffsetOf(uint64_t address) const;
  [[nodiscard]] std::string CodeAt(uint64_t address, size_t size) const;

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  struct Segment {
    uint64_t offset;
    uint64_t address;
    uint64_t size;
  };

  File file_;
  std::string path_;
  std::vector<Segment> segments_;
};

}  // namespace hookline::stacks
