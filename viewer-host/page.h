#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hookline::viewer {

// viewer.html, split where its capture goes.
struct Page {
  // Throws `Error` unless the file has the marker once.
  explicit Page(const std::filesystem::path& path);

  // What precedes the marker, and the element that holds this JSON.
  [[nodiscard]] std::string StartWith(std::string_view config) const;

  std::string start;
  std::string end;
};

}  // namespace hookline::viewer
