#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sqlite.h"

namespace hookline::db {

struct Problem {
  std::string kind;
  int64_t stake_dur = 0;
  std::optional<int64_t> ts;
  std::optional<int64_t> thread_id;
  std::optional<int64_t> frame_id;
  std::string summary;
  std::string advice;
};

void AddGpuProblems(const Connection& connection, std::vector<Problem>& problems);

// Fills `problem`. Every other table must be complete.
void FindProblems(const Connection& connection);

}  // namespace hookline::db
