// What presets and check files share. Users of this header link toml++ themselves.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string_view>

#include "hookline/support/error.h"
#include "hookline/support/file.h"

namespace hookline {

[[noreturn]] inline void FailAt(const toml::source_region& place, std::string_view message) {
  Fail("{}:{}: {}", *place.path, place.begin.line, message);
}

// Gives an `Error` that `action` throws the place of `node`.
auto AtPlaceOf(const toml::node& node, auto action) {
  try {
    return action();
  } catch (const Error& error) {
    FailAt(node.source(), error.what());
  }
}

// A mistake in syntax is reported with `example`.
inline toml::table ReadTomlFile(const std::filesystem::path& path, std::string_view example) {
  const std::string text = ReadWholeFile(path);
  if (text.find('\0') != std::string::npos) Fail("{} is not UTF-8 text", path.string());
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    FailAt(error.source(), fmt::format("{}; {}", error.description(), example));
  }
}

}  // namespace hookline
