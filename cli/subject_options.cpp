#include "subject_options.h"

#include "hookline/db/check.h"
#include "importing.h"

namespace hookline::cli {

std::vector<Option> WithSubjectOptions(std::vector<Option> options, db::Subject& subject,
                                       db::FrameRule& frames) {
  options.insert(
      options.end(),
      {{"--function", "SEL", "Time the calls of these functions, in place of frames",
        &subject.function},
       {"--frame-set", "NAME", "Time only the frames of this name", &subject.frame_set},
       {"--warm-up", "N|TIME", "Leave out the first N frames, or those of the first TIME",
        [&subject](const std::string& text) { db::ParseWarmUp(text, "--warm-up", subject); }}});
  return WithFrameOptions(std::move(options), frames);
}

}  // namespace hookline::cli
