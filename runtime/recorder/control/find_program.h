#pragma once

#include <sys/types.h>

#include <optional>

#include "system/segment.h"

namespace hookline::recorder {

// The control segment with this id, or nothing if it is some other segment. Throws `Error` if it
// is another user's, or its program was built by another version of Hookline.
std::optional<Segment> AttachControl(int32_t id);

// Throws `Error`, naming the cause, if the process has none that we may use.
Segment FindControl(pid_t pid);
// The same, but nothing for a process that has none.
std::optional<Segment> ControlOf(pid_t pid);

}  // namespace hookline::recorder
