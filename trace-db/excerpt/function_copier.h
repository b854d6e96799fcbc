#pragma once

#include <vector>

#include "excerpt/extent.h"
#include "hookline/format/trace_writer.h"
#include "sqlite.h"

namespace hookline::db::excerpt {

// Writes the functions that `is_called` marks and those that the budget had muted, with their state
// as each span begins and their switches within it.
void CopyFunctions(const Connection& source, const Extent& extent, std::vector<bool> is_called,
                   format::TraceWriter& writer);

}  // namespace hookline::db::excerpt
