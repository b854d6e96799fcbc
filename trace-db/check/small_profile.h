#pragma once

#include "hookline/core/comparison.h"
#include "sqlite.h"

namespace hookline::db {

// The largest paths of a profile of this capture, with the rest in their callers. Its selection
// keeps only functions that matter there; a comparison folds the others on both sides.
core::Profile Shrink(const core::Profile& profile, const Connection& connection);

}  // namespace hookline::db
