#pragma once

#include "excerpt/extent.h"
#include "excerpt/zone_copier.h"
#include "sqlite.h"

namespace hookline::db::excerpt {

// Fills the tables of frames, notes, losses and threads, once the copied zones have been imported.
// Rows go across as they are: pairing their events again, across gaps, would invent frames.
void CopyRows(const Connection& source, const Extent& extent, const ZoneCopier& zones,
              const Connection& target);

}  // namespace hookline::db::excerpt
