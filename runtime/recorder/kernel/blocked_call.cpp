#include "kernel/blocked_call.h"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <fstream>
#include <map>

#include "system/proc.h"

namespace hookline::recorder {

std::optional<blocked_call> ReadBlockedCall(pid_t pid, pid_t tid) {
  // The number, six arguments if it is in a call, the stack pointer and the program counter.
  std::ifstream fields(ThreadEntry(pid, tid, "syscall"));
  blocked_call call{};
  fields >> call.number >> std::hex;
  uint64_t unused = 0;
  if (call.number >= 0) {
    fields >> call.arguments[0] >> call.arguments[1] >> call.arguments[2] >> unused >> unused >>
        unused;
  }
  return fields >> call.sp >> call.pc ? std::optional(call) : std::nullopt;
}

std::string CauseOf(const blocked_call& call) {
  static const std::map<int64_t, const char*> names = {
#include "system_calls.inc"
  };
  if (call.number < 0) return "page fault";
  if (call.number == SYS_nanosleep || call.number == SYS_clock_nanosleep) return "sleep";
  // glibc's mutex is 2 while others wait for it. Its other waits have a bitset, and libstdc++'s
  // are not private.
  const auto operation = static_cast<uint32_t>(call.arguments[1]);
  if (call.number == SYS_futex &&
      ((operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI ||
       (operation == FUTEX_WAIT_PRIVATE && static_cast<uint32_t>(call.arguments[2]) == 2))) {
    return "mutex";
  }
  const auto found = names.find(call.number);
  return found != names.end() ? found->second : fmt::format("system call {}", call.number);
}

}  // namespace hookline::recorder
