#pragma once

#include <filesystem>
#include <string>

namespace hookline::engine {

// A path under which `Database::Open` finds one of the host's files. Messages show `title`.
std::filesystem::path PathOf(int file, const std::string& title);

}  // namespace hookline::engine
