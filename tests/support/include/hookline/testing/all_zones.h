#pragma once

#include "hookline/db/zone_batches.h"

namespace hookline::testing {

// In order of id.
inline core::ZoneColumns AllZones(const db::Database& database, const db::ZoneFilter& filter = {}) {
  core::ZoneColumns all;
  db::ReadZoneBatches(database, filter, [&all](const db::SharedZones& batch) {
    core::ZoneColumns::ForEachColumn([&](auto column) {
      (all.*column).insert((all.*column).end(), (*batch.*column).begin(), (*batch.*column).end());
    });
    return true;
  });
  return all;
}

}  // namespace hookline::testing
