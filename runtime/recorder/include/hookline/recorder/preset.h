#pragma once

#include <filesystem>
#include <vector>

#include "hookline/recorder/control.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// Appends the preset's groups, and its rules in the file's order. An `Error` names the line.
void ReadPreset(const std::filesystem::path& path, Options& options);

struct Preset {
  std::string text;
  size_t names = 0;
};

// It enables the functions that are on, by name. Throws `Error` if there is none.
Preset PresetOf(const std::vector<ListedFunction>& functions);
Preset PresetOf(const std::vector<std::string>& function_names);

}  // namespace hookline::recorder
