#pragma once

#include <cstdint>
#include <unordered_map>

#include "sqlite.h"

namespace hookline::db {

// What a call costs, in nanoseconds, by the id of each probed function.
inline std::unordered_map<uint32_t, uint32_t> ReadProbeCosts(const Connection& connection) {
  std::unordered_map<uint32_t, uint32_t> costs_ns;
  for (Statement row(connection, "SELECT function_id, cost_dur FROM probe"); row.Step();) {
    costs_ns[row.Int(0)] = row.Int(1);
  }
  return costs_ns;
}

}  // namespace hookline::db
