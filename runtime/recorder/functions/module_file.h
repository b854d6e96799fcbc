#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hookline/support/file.h"

namespace hookline::recorder {

struct GuardedFunction {
  uint32_t flag_index = 0;  // From the start of the module's enable table.
  std::string symbol;       // For a site of hookline.h, its name.
  bool is_manual = false;
  bool is_note = false;
  uint32_t rgb = 0;
  std::string file;
  uint32_t line = 0;
  std::string groups;
  bool local_to_file = false;
  bool has_unguarded_copies = false;
};

// Reads the descriptors that the plugin left in a program or shared library.
std::vector<GuardedFunction> ReadGuardedFunctions(const File& module);

}  // namespace hookline::recorder
