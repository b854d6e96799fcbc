#pragma once

#include <span>
#include <string_view>

#include "hookline/support/file.h"

namespace hookline::stacks {

// What follows `.debug_` in the names of sections.
using SectionNames = std::span<const std::string_view>;

struct DebugSections {
  bool has_wanted = false;
  bool has_compressed = false;  // Wanted or not, since libdw would expand them all.
};

DebugSections SurveyDebugSections(const File& file, SectionNames wanted);

// An ELF file of only these sections, expanded, on disk and without a name. Making it takes little
// memory. Throws `Error`.
File CopyDebugSections(const File& file, SectionNames wanted);

}  // namespace hookline::stacks
