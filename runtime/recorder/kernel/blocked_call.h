#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "kernel/scheduler_event.h"

namespace hookline::recorder {

// From /proc, which lacks `fp` and `other`. Nothing if the thread runs or is out of reach.
std::optional<blocked_call> ReadBlockedCall(pid_t pid, pid_t tid);

// As `thread_state.cause` has it: `sleep`, `mutex`, `page fault`, or a system call's name.
std::string CauseOf(const blocked_call& call);

}  // namespace hookline::recorder
