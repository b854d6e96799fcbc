#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace hookline {

// Whether a header or a module is the system's, and not the user's own. Nothing records which
// folders were system folders, so this goes by where they usually are.
inline bool IsSystemPath(std::string_view path) {
  constexpr std::array kStarts = {"/usr/lib", "/lib/", "/lib32/", "/lib64/"};
  // Anywhere, since a toolchain or a sysroot may be.
  constexpr std::array kParts = {"/usr/include/", "/usr/local/include/", "/include/c++/",
                                 "/lib/clang/",   "/lib/gcc/",           "-linux-gnu/include/"};
  return std::ranges::any_of(kStarts, [path](auto start) { return path.starts_with(start); }) ||
         std::ranges::any_of(kParts, [path](auto part) { return path.find(part) != path.npos; });
}

}  // namespace hookline
