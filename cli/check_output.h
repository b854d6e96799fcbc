#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hookline/db/check.h"

namespace hookline::cli {

// Returns the name in lower case. Throws `Error` for one that `check` does not know.
std::string ParseCheckFormat(std::string_view text);

void PrintFindings(const std::string& format, const std::vector<db::Finding>& findings);

}  // namespace hookline::cli
