#include "debug_image.h"

#include <dwarf.h>
#include <sys/mman.h>

#include <algorithm>

#include "hookline/stacks/symbols.h"
#include "hookline/support/error.h"

namespace hookline::stacks {

DebugImage::DebugImage(const File& file, SectionNames wanted, bool is_supplement) {
  constexpr uint64_t kMostHeldBytes = 2 << 20;
  const DebugSections sections = SurveyDebugSections(file, wanted);
  if (!sections.has_wanted) return;
  file_ = &file;
  size_bytes_ = file.Size();
  is_mapped_ = sections.has_compressed || size_bytes_ > kMostHeldBytes;
  if (sections.has_compressed || (is_mapped_ && size_bytes_ <= kMostCopiedBytes && !IsSplit())) {
    try {
      file_ = &copy_.emplace(CopyDebugSections(file, wanted));
    } catch (const Error& error) {
      if (sections.has_compressed) {
        file_ = nullptr;
        failure_ =
            fmt::format("no lines from the debug information in {}: {}", file.path(), error.what());
        return;
      }
    }
  }
  if (std::optional<File> found = is_supplement ? std::nullopt : FindDebugSupplement(file)) {
    supplement_ = std::make_unique<DebugImage>(supplement_file_.emplace(std::move(*found)), wanted,
                                               /*is_supplement=*/true);
  }
}

// The first few units may be those of the C library's start-up files.
bool DebugImage::IsSplit() {
  constexpr int kUnitsToSee = 8;
  Dwarf_CU* unit = nullptr;
  uint8_t type = 0;
  for (int i = 0; i < kUnitsToSee && type != DW_UT_skeleton && dwarf() != nullptr; ++i) {
    if (dwarf_get_units(dwarf(), unit, &unit, nullptr, &type, nullptr, nullptr) != 0) break;
  }
  Close();
  return type == DW_UT_skeleton;
}

Dwarf* DebugImage::dwarf() {
  if (elf_ != nullptr || file_ == nullptr) return dwarf_.get();
  elf_.reset(elf_begin(file_->descriptor(), is_mapped_ ? ELF_C_READ_MMAP : ELF_C_READ, nullptr));
  if (elf_ != nullptr) dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (dwarf_ != nullptr && supplement_ != nullptr) dwarf_setalt(dwarf_.get(), supplement_->dwarf());
  return dwarf_.get();
}

void DebugImage::Close() {
  dwarf_.reset();
  elf_.reset();
  if (supplement_ != nullptr) supplement_->Close();
}

void DebugImage::DropPages() const {
  if (supplement_ != nullptr) supplement_->DropPages();
  if (!is_mapped_ || elf_ == nullptr) return;
  size_t size = 0;
  char* bytes = elf_rawfile(elf_.get(), &size);
  madvise(bytes, size, MADV_DONTNEED);
}

}  // namespace hookline::stacks
