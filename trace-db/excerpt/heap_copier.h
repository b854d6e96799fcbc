#pragma once

#include "excerpt/extent.h"
#include "sqlite.h"

namespace hookline::db::excerpt {

// Keeps the allocations in the extent, with their frees whenever those come. Of all other events
// only the net effect stays, so that what is live and what leaks are as in the source. It goes by
// the target's processes.
void CopyHeaps(const Connection& source, const Extent& extent, const Connection& target);

}  // namespace hookline::db::excerpt
