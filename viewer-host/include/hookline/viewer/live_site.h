#pragma once

#include <sys/types.h>

#include <memory>

#include "hookline/recorder/record.h"
#include "hookline/viewer/site.h"

namespace hookline::viewer {

// A running program's recent past, and its functions' switches. It is attached while it lives.
class LiveSite : public Site {
 public:
  // Without `options.flight`, it keeps as much as can be imported often. Throws `Error`, naming the
  // cause, if the process cannot be recorded.
  static std::unique_ptr<LiveSite> Attach(recorder::Options options, pid_t pid);

  // Switches the program's hooks off, and saves what is kept to `options.output` if that is set.
  virtual recorder::Totals Detach() = 0;
};

}  // namespace hookline::viewer
