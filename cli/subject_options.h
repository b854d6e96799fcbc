#pragma once

#include <vector>

#include "command.h"
#include "hookline/db/import.h"
#include "hookline/db/subject.h"

namespace hookline::cli {

// `options` followed by those that say what is timed, and by those that choose frames at import.
std::vector<Option> WithSubjectOptions(std::vector<Option> options, db::Subject& subject,
                                       db::FrameRule& frames, bool* has_warm_up = nullptr);

}  // namespace hookline::cli
