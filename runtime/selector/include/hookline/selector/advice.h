#pragma once

// What the recorder and the importer both tell a user whose function cannot be used.

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace hookline {

inline std::string HowToKeepFunction(std::string_view name) {
  return fmt::format(
      "mark it HOOKLINE_ALWAYS (from <hookline.h>), or put `include {}` in a file given to "
      "`hookline flags --filter`, and build again",
      name);
}

inline std::string WhyInlinedIsNoFrame(std::string_view name) {
  return fmt::format(
      "{} cannot mark frames: it was inlined in places, where its calls are not seen; {}", name,
      HowToKeepFunction(name));
}

}  // namespace hookline
