#pragma once

#include <vector>

#include "command.h"
#include "hookline/db/check.h"
#include "hookline/db/import.h"

namespace hookline::cli {

// `options` followed by those that say what is timed, and by those that choose frames at import.
std::vector<Option> WithSubjectOptions(std::vector<Option> options, db::Subject& subject,
                                       db::FrameRule& frames, db::CheckFlags* given = nullptr);

}  // namespace hookline::cli
