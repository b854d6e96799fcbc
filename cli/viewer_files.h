#pragma once

// What `view` and `export --to html` have in common.

#include <filesystem>
#include <string>

#include "hookline/toolchain/flag.h"

namespace hookline::cli {

inline std::filesystem::path ViewerPage() {
  return toolchain::OwnPrefix() / "share/hookline/viewer.html";
}

inline std::filesystem::path HttpModule() {
  return toolchain::OwnPrefix() / "lib/hookline_http.so";
}

// Without its folders, which a shared page need not reveal.
inline std::string TitleOf(const std::filesystem::path& capture) { return capture.filename(); }

}  // namespace hookline::cli
