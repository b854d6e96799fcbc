#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "debug_copy.h"
#include "hookline/stacks/code_file.h"

namespace hookline::stacks {

// A file's DWARF, of any size, in little memory. Left to itself, libdw expands every compressed
// section on the heap, keeps all that it has parsed, and leaves each page that it has read mapped.
// It must not outlive the file.
class DebugImage {
 public:
  DebugImage(const File& file, SectionNames wanted, bool is_supplement = false);

  // Null if there is none.
  Dwarf* dwarf();
  // Frees what libdw has parsed, and so ends the life of all that came from `dwarf()`.
  void Close();
  // Unmaps what has been read. Pointers stay valid.
  void DropPages() const;

  // The sections that are on the heap.
  [[nodiscard]] size_t held_bytes() const { return elf_ && !is_mapped_ ? size_bytes_ : 0; }
  // Why there is no DWARF although the file has some.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  // Then libdw may seek the other parts beside the file, and would not find them beside a copy.
  bool IsSplit();

  const File* file_ = nullptr;  // The original, the copy, or null.
  std::optional<File> copy_;
  size_t size_bytes_ = 0;
  bool is_mapped_ = false;
  std::string failure_;
  // What `dwz` has moved to a file that several programs share.
  std::optional<File> supplement_file_;
  std::unique_ptr<DebugImage> supplement_;
  ElfHandle elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

}  // namespace hookline::stacks
