#pragma once

// What `hookline ctl` does to a running program. `pid` is the program's, or its recorder's.

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "hookline/recorder/record.h"

namespace hookline::recorder {

struct RunningProgram {
  pid_t pid;
  std::string name;
  std::string cmdline;
  std::optional<pid_t> recorder;
};

// The instrumented processes that this user may attach to.
std::vector<RunningProgram> ListPrograms();

struct ListedFunction {
  format::Function function;
  State state = State::kOff;
  static auto Fields(auto& r) { return std::tie(r.function, r.state); }
};

// Throws `Error`, with near names, if the selector matches nothing.
std::vector<ListedFunction> ListFunctions(pid_t pid, const Selector& selector);

struct Switched {
  uint64_t functions = 0;
  std::string miss;  // If there were none: why. The rule still applies to libraries loaded later.
};

// Returns once the flags are set, in every process of the recording.
Switched SwitchFunctions(pid_t pid, const Rule& rule);

void EnableFunctions(pid_t pid, const std::vector<std::string>& exact_names);

// Pauses or resumes sampling.
void SetSampling(pid_t pid, bool is_on);

// Has a flight recorder save what it holds. Returns the file's path.
std::string SaveSnapshot(pid_t pid);

}  // namespace hookline::recorder
