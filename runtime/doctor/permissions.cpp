// Asks the kernel, since capabilities, sysctls, seccomp and security modules all have a say.

#include <bpf/bpf.h>
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "checks.h"

namespace hookline::doctor {
namespace {

// 0, or the error of the call that was to return this descriptor.
int CloseOrError(long descriptor) {
  if (descriptor < 0) return errno;
  close(static_cast<int>(descriptor));
  return 0;
}

// A counter of this process, which is never started.
int TryPerf(bool with_kernel) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.disabled = 1;
  event.exclude_hv = 1;
  event.exclude_kernel = with_kernel ? 0 : 1;
  return CloseOrError(syscall(SYS_perf_event_open, &event, /*pid=*/0, /*cpu=*/-1, /*group=*/-1,
                              PERF_FLAG_FD_CLOEXEC));
}

// `return 0`, which is never attached to anything.
int TryBpf() {
  const std::array<bpf_insn, 2> program = {
      {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}}};
  return CloseOrError(bpf_prog_load(BPF_PROG_TYPE_TRACEPOINT, /*prog_name=*/nullptr, /*license=*/"",
                                    program.data(), program.size(), nullptr));
}

Finding OptionalFinding(std::string check, std::string detail, std::string remedy = "") {
  return {std::move(check), remedy.empty() ? Health::kWorks : Health::kLimited, std::move(detail),
          std::move(remedy)};
}

Finding Refused(std::string check, int error, const char* missing, const char* permission,
                const char* kernel_option) {
  return OptionalFinding(std::move(check),
                         fmt::format("refused ({}), so there are no {}",
                                     std::generic_category().message(error), missing),
                         error == ENOSYS
                             ? fmt::format("use a kernel with {}", kernel_option)
                             : fmt::format("{}; a container must allow it too", permission));
}

}  // namespace

Finding CheckPerf() {
  if (const int error = TryPerf(/*with_kernel=*/false)) {
    return Refused("perf", error, "samples or thread states",
                   "sysctl kernel.perf_event_paranoid=2, or grant CAP_PERFMON",
                   "CONFIG_PERF_EVENTS");
  }
  if (TryPerf(/*with_kernel=*/true) != 0) {
    return OptionalFinding("perf", "samples cover user code only",
                           "sysctl kernel.perf_event_paranoid=1, or grant CAP_PERFMON");
  }
  return OptionalFinding("perf", "samples cover user and kernel time");
}

Finding CheckBpf() {
  if (const int error = TryBpf()) {
    return Refused("BPF", error, "wake-ups, or names of who took a core",
                   "run as root, or grant CAP_BPF and CAP_PERFMON", "CONFIG_BPF_SYSCALL");
  }
  return OptionalFinding("BPF", "the scheduler can be followed in full");
}

}  // namespace hookline::doctor
