#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <utility>

#include "capture_state.h"
#include "kernel/scheduler_event.h"

namespace hookline::recorder {

// Samples of one thread's blocked time. A blocked thread's stack holds still, so the recorder reads
// it from outside, at no cost to the program. A wait that was over before the recorder looked gets
// the stack last seen at the same place.
class BlockedStacks {
 public:
  // `call` is what the scheduler knows of it, if anything.
  void Begin(const std::optional<blocked_call>& call);
  // While the wait lasts, as far as the recorder knows.
  void Look(pid_t pid, pid_t tid, CaptureState& capture);
  // The wait has lasted through `state`, and may go on. Fills in a missing cause.
  void Account(format::ThreadState& state, int64_t period_ns, TraceOutput& output);

 private:
  struct Sight {
    stacks::Stack stack;
    std::string cause;
    int64_t ts_ns = 0;
  };
  using Key = std::pair<uint64_t, uint64_t>;
  struct Site {
    Sight last;
    int64_t unsampled_ns = 0;
  };

  std::optional<blocked_call> call_;
  std::optional<Sight> sight_;
  std::map<Key, Site> sites_;
};

}  // namespace hookline::recorder
