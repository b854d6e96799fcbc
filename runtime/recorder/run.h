#pragma once

#include <functional>

#include "recorder.h"
#include "system/descendants.h"

namespace hookline::recorder {

struct Ending {
  Totals totals;
  bool time_is_up = false;
};

// Records until the root and its instrumented descendants end, the duration passes, or
// `should_stop`, which is asked after each round, says so. Then finishes the trace.
Ending RecordUntil(Recorder& recorder, Descendants& descendants, const Options& options,
                   const std::function<bool()>& should_stop,
                   const std::function<bool()>& root_has_ended);

}  // namespace hookline::recorder
