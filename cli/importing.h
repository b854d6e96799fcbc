#pragma once

// What the commands that read a trace have in common.

#include <string>
#include <vector>

#include "command.h"
#include "hookline/db/database.h"

namespace hookline::cli {

inline constexpr const char* kCaptureHelp = "A trace (.hlt), a database (.db) or Chrome trace JSON";

// `options` followed by `--frame` and `--frame-between`, which set `rule`.
std::vector<Option> WithFrameOptions(std::vector<Option> options, db::FrameRule& rule);

// Shows a progress bar if it has to import.
db::Database OpenCapture(const std::string& path, const db::FrameRule& frames);

// Without its folders, which a shared page need not reveal.
inline std::string TitleOf(const std::filesystem::path& capture) { return capture.filename(); }

}  // namespace hookline::cli
