#pragma once

#include <functional>
#include <memory>

#include "hookline/db/database.h"

namespace hookline::db {

using SharedZones = std::shared_ptr<const core::ZoneColumns>;

// As `Database::ForEachZoneBatch`, until `consume` returns false. It may keep a batch, which is of
// one thread.
void ReadZoneBatches(const Database& database, const ZoneFilter& filter,
                     const std::function<bool(const SharedZones&)>& consume);

}  // namespace hookline::db
