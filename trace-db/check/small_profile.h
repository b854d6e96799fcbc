#pragma once

#include <set>
#include <string>

#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline::db {

struct SmallProfile : core::Profile {
  std::set<std::string> selection;  // In place of `was_on`.
};

// The largest paths of a profile of this capture, with the rest in their callers. Its selection
// keeps only functions that matter there; a comparison folds the others on both sides.
SmallProfile Shrink(const core::Profile& profile, const Connection& connection);

}  // namespace hookline::db
