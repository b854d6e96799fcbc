#pragma once

#include <sys/resource.h>
#include <unistd.h>

namespace hookline::recorder {

// For the calling thread, where this user may. One recorder serves any number of busy threads, and
// the kernel's buffers, unlike the hooks', make nobody wait when they are full. Start the program
// first, or it would inherit this.
class RaisedPriority {
 public:
  RaisedPriority() { setpriority(PRIO_PROCESS, gettid(), niceness_ - kSteps); }
  RaisedPriority(const RaisedPriority&) = delete;
  RaisedPriority& operator=(const RaisedPriority&) = delete;
  ~RaisedPriority() { setpriority(PRIO_PROCESS, gettid(), niceness_); }

 private:
  static constexpr int kSteps = 20;

  int niceness_ = getpriority(PRIO_PROCESS, gettid());
};

}  // namespace hookline::recorder
