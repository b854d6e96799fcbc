#pragma once

#include <string>

#include "hookline/db/summary.h"
#include "row_output.h"

namespace hookline::cli {

// For people.
void PrintReportText(const std::string& file, const db::Summary& summary);

// For programs, as CSV or JSON.
void PrintReportData(Format format, const db::Summary& summary);

}  // namespace hookline::cli
