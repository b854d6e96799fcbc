#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "hookline/db/database.h"
#include "hookline/db/scope.h"

namespace hookline::viewer {

struct HtmlOptions {
  std::filesystem::path page;  // viewer.html.
  std::string title;
  std::string address;  // Where it opens, as after `#` in its URL.
  db::Scope scope;
  bool with_sources = false;
  // Of the database. Browsers do not open a page much beyond that.
  uint64_t most_bytes = 300'000'000;
  db::Progress progress = [](double) {};
};

struct HtmlSources {
  std::vector<std::string> included;
  std::vector<std::string> left_out;  // Each a path, and why.
};

// Writes one file that holds the page and the capture, or an excerpt of it, as `db::Export` would.
HtmlSources ExportHtml(const db::Database& database, const HtmlOptions& options,
                       const std::filesystem::path& output);

}  // namespace hookline::viewer
