#pragma once

#include <filesystem>
#include <string>

namespace hookline::recorder {

// `LD_PRELOAD=...`, with the library in front of any that the program would have had. Throws
// `Error` if the loader could not load it.
std::string PreloadSetting(const std::filesystem::path& library);

}  // namespace hookline::recorder
