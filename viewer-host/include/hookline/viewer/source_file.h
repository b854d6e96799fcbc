#pragma once

#include <string>

namespace hookline::viewer {

// A capture may come from anyone and name any file, so this reads only what is C or C++ source by
// its real name, and not huge. Otherwise it throws `Error`, with the reason alone.
std::string ReadSourceFile(const std::string& name);

}  // namespace hookline::viewer
