#pragma once

#include <vector>

#include "hookline/db/check.h"
#include "row_output.h"

namespace hookline::cli {

void PrintFindings(Format format, const std::vector<db::Finding>& findings);

}  // namespace hookline::cli
