#include "importing.h"

#include "hookline/support/error.h"
#include "progress_bar.h"

namespace hookline::cli {

std::vector<Option> WithFrameOptions(std::vector<Option> options, db::FrameRule& rule) {
  const auto choose = [&rule](format::FrameMode mode) {
    return [&rule, mode](const std::string& selector) {
      if (rule.mode != format::FrameMode::kNone) Fail("give only one --frame or --frame-between");
      rule = {.mode = mode, .selector = selector};
    };
  };
  options.push_back(
      {"--frame", "FUNC", "Each call of FUNC is a frame", choose(format::FrameMode::kCall)});
  options.push_back({"--frame-between", "FUNC", "A frame runs from one call of FUNC to the next",
                     choose(format::FrameMode::kBetweenCalls)});
  return options;
}

db::Database OpenCapture(const std::string& path, const db::FrameRule& frames) {
  ProgressBar bar("importing");
  return db::Database::Open(path, {.frames = frames, .progress = bar.AsCallback()});
}

}  // namespace hookline::cli
