// What a baseline file keeps of a profile.
#pragma once

#include <set>
#include <string>
#include <utility>

#include "check/measurement.h"
#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline::db {

// The largest paths, with the rest in their callers. It has no `was_on`.
core::Profile Shrink(const core::Profile& profile);

// Stands in for `core::Profile::was_on`.
struct SavedSelection {
  bool lists_off = false;       // `names` are those that were not on, in place of those that were.
  std::set<std::string> names;  // A name is on if all its functions are.
  std::set<std::pair<std::string, std::string>> variants;  // On, though a namesake was off.

  bool operator()(const core::FunctionKey& key) const;
};

// Complete, unless both too many functions were on and too many off. It then keeps those with the
// most time, and a comparison folds the others on both sides.
SavedSelection SelectionOf(const TailProfile& tail, const Connection& connection);

}  // namespace hookline::db
