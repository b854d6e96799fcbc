#pragma once

#include <functional>
#include <memory>

#include "hookline/db/database.h"

namespace hookline::db {

using SharedZones = std::shared_ptr<const core::ZoneColumns>;

// The zones in order of id, some thousands at a time, until `consume` returns false. It may keep a
// batch, which is of one thread. `function_id` refers to the `function` table.
void ReadZoneBatches(const Database& database, const ZoneFilter& filter,
                     const std::function<bool(const SharedZones&)>& consume);

}  // namespace hookline::db
