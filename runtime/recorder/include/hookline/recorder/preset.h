#pragma once

#include <filesystem>
#include <vector>

#include "hookline/recorder/control.h"
#include "hookline/recorder/record.h"

namespace hookline::recorder {

// Appends the preset's groups, and its rules in the file's order. An `Error` names the line.
void ReadPreset(const std::filesystem::path& path, Options& options);

// A preset that enables the functions that are on, by name. Returns how many names that is.
size_t WritePreset(const std::filesystem::path& path, const std::vector<ListedFunction>& functions);

}  // namespace hookline::recorder
