#pragma once

#include <sys/types.h>

#include <unordered_map>

#include "hookline/abi/buffers.h"

namespace hookline::recorder {

// A process in a pid namespace of its own numbers its threads differently. The trace and /proc
// use the recorder's numbers.
class ThreadIds {
 public:
  explicit ThreadIds(pid_t pid);

  // The id becomes 0 if the thread ended before its number could be looked up.
  void Translate(abi::ThreadSlot& slot);

 private:
  pid_t Find(pid_t own_tid);

  pid_t pid_;
  pid_t own_pid_;
  std::unordered_map<pid_t, pid_t> by_own_tid_;
};

}  // namespace hookline::recorder
