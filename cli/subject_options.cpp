#include "subject_options.h"

#include "hookline/db/check.h"
#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "importing.h"

namespace hookline::cli {

std::vector<Option> WithSubjectOptions(std::vector<Option> options, db::Subject& subject,
                                       db::FrameRule& frames, bool* has_warm_up) {
  // An unset variable in a script must not choose the frames instead.
  const auto name_for = [](std::string& name, const char* option) {
    return [&name, option](const std::string& text) {
      if (Trim(text).empty()) Fail("{}: the name is empty", option);
      name = text;
    };
  };
  options.insert(
      options.end(),
      {{"--function", "SEL", "Time the calls of these functions, in place of frames",
        name_for(subject.function, "--function")},
       {"--frame-set", "NAME", "Time only the frames of this name",
        name_for(subject.frame_set, "--frame-set")},
       {"--warm-up", "N|TIME", "Leave out each process's first N frames, or its first TIME",
        [&subject, has_warm_up](const std::string& text) {
          db::ParseWarmUp(text, "--warm-up", subject);
          if (has_warm_up != nullptr) *has_warm_up = true;
        }}});
  return WithFrameOptions(std::move(options), frames);
}

}  // namespace hookline::cli
