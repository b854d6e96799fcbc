#pragma once

#include <gelf.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hookline/support/file.h"

namespace hookline::doctor {

struct FunctionSymbol {
  std::string name;
  uint64_t address = 0;
  std::string unit;  // For a local symbol, the source file that the table names; else empty.
};

// A linked program or shared library.
class ElfFile {
 public:
  // Throws `Error`, saying what the file is instead.
  explicit ElfFile(const std::filesystem::path& path);

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] bool HasSection(std::string_view name) const { return Find(name) != nullptr; }
  // Empty if there is no such section.
  [[nodiscard]] std::string_view Contents(std::string_view section_name) const;
  // The functions that it defines; none if it is stripped.
  [[nodiscard]] std::vector<FunctionSymbol> FunctionSymbols() const;

 private:
  void RequireLinkedCode() const;
  [[nodiscard]] Elf_Scn* Find(std::string_view name) const;

  File file_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
};

}  // namespace hookline::doctor
