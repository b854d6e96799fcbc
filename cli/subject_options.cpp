#include "subject_options.h"

#include "hookline/support/error.h"
#include "hookline/support/text.h"
#include "importing.h"

namespace hookline::cli {

std::vector<Option> WithSubjectOptions(std::vector<Option> options, db::Subject& subject,
                                       db::FrameRule& frames, db::CheckFlags* given) {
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
        [&subject, given](const std::string& text) {
          db::ParseWarmUp(text, "--warm-up", subject);
          if (given != nullptr) given->has_warm_up = true;
        }},
       {"--clock", "wall|quiet|cpu", "quiet leaves out waits for a core, and cpu every wait (wall)",
        [&subject, given](const std::string& text) {
          subject.clock = db::ParseClock(text, "--clock");
          if (given != nullptr) given->has_clock = true;
        }}});
  return WithFrameOptions(std::move(options), frames);
}

}  // namespace hookline::cli
