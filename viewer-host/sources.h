#pragma once

#include <map>
#include <string>

#include "hookline/viewer/html_export.h"

namespace hookline::viewer {

// The text of the files that define functions with zones, by `function.file`.
std::map<std::string, std::string> ReadSources(const db::Database& database, HtmlSources& report);

}  // namespace hookline::viewer
