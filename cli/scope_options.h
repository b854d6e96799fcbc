#pragma once

#include <vector>

#include "command.h"
#include "hookline/db/scope.h"

namespace hookline::cli {

// `--frame-id`, which adds to `ids`.
Option FrameIdOption(std::vector<db::Range>& ids);

// `options` followed by those that choose threads, frames and times, which set `scope`.
std::vector<Option> WithScopeOptions(std::vector<Option> options, db::Scope& scope);

}  // namespace hookline::cli
