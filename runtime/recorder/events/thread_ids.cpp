#include "events/thread_ids.h"

#include "system/proc.h"

namespace hookline::recorder {

ThreadIds::ThreadIds(pid_t pid) : pid_(pid), own_pid_(OwnThreadId(pid, pid).value_or(pid)) {}

void ThreadIds::Translate(abi::ThreadSlot& slot) {
  if (own_pid_ == pid_) return;
  // A lock holds its living owner's own id, whatever an earlier recorder did to `tid`.
  const auto own_tid = static_cast<pid_t>(slot.life.futex & FUTEX_TID_MASK);
  if (own_tid != 0) {
    slot.tid = Find(own_tid);
  } else {
    slot.tid = static_cast<pid_t>(slot.tid) == own_pid_ ? pid_ : 0;
  }
}

pid_t ThreadIds::Find(pid_t own_tid) {
  if (own_tid == own_pid_) return pid_;
  if (OwnThreadId(pid_, by_own_tid_[own_tid]) != own_tid) {
    by_own_tid_.clear();
    for (const pid_t tid : ListThreads(pid_)) by_own_tid_[OwnThreadId(pid_, tid).value_or(0)] = tid;
  }
  return by_own_tid_[own_tid];
}

}  // namespace hookline::recorder
