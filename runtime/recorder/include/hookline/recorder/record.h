#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "hookline/format/records.h"
#include "hookline/selector/selector.h"

namespace hookline::recorder {

struct Rule {
  bool enable;
  Selector selector;
};

struct Group {
  std::string name;
  std::vector<Selector> selectors;
};

enum class State : uint8_t {
  kOff,
  kMuted,  // Off, by the budget, for now.
  kAuto,   // On, until the budget mutes it.
  kOn,
};

inline const char* NameOf(State state) {
  return std::array{"off", "muted", "auto", "on"}.at(static_cast<size_t>(state));
}

struct FrameFunction {
  format::FrameMode mode;
  Selector selector;
};

// Keep only the recent past, in memory, and save it on occasion and at the end.
struct FlightOptions {
  size_t keep_frames = 100;
  std::optional<int64_t> keep_ns;  // In place of `keep_frames`.
  std::optional<int64_t> save_over_ns;
  // About. A note counts as the many zones that take as long to import.
  uint64_t most_zones = UINT64_MAX;
};

// What is asked of the kernel, as far as this user is allowed.
struct KernelOptions {
  // Of each thread's running time; 0 for none. If not given, 997 or what the budget affords.
  std::optional<int32_t> samples_per_second;
  bool scheduler = true;
  std::vector<std::string> counters;  // To sample too, such as `cache-misses`.
};

struct Options {
  std::filesystem::path output;  // `-` is standard output. A flight recorder may have none.
  // Later rules win. What no rule matches is left to the budget, if that is given or no rule
  // enables anything, and otherwise off.
  std::vector<Rule> rules;
  std::vector<Group> groups;
  std::optional<double> budget;  // A share of each thread's running time.
  std::optional<FrameFunction> frame;
  std::optional<int64_t> duration_ns;
  std::optional<FlightOptions> flight;
  KernelOptions kernel;
  bool usage = true;  // Each process's resident memory, page faults and CPU time.
  // To record a launched program's heap: lib/hookline_heap.so, which is then preloaded.
  std::optional<std::filesystem::path> heap_library;
  // For a launched program: `NAME=value`, in place of any that it would inherit.
  std::vector<std::string> environment;
  // Under sudo, a launched program otherwise runs as the user who invoked that.
  bool runs_as_root = false;
  // For a machine whose cycle counter is worse than its kernel believes.
  bool use_monotonic_clock = false;
  // Receives what the user should know and that does not stop the recording.
  std::function<void(const std::string&)> notify = [](const std::string&) {};
  std::function<void()> on_begun = [] {};  // The first process is being recorded.
};

struct Totals {
  uint64_t zones = 0;
  uint64_t threads = 0;  // These two count those that ran instrumented code.
  uint64_t processes = 0;
  uint64_t samples = 0;
  uint64_t allocations = 0;
  uint64_t muted_functions = 0;
  uint64_t dropped_events = 0;
  int64_t stalled_ns = 0;
  uint64_t trace_bytes = 0;  // If 0, no trace was written.
};

struct Result {
  Totals totals;
  int exit_status = 0;  // A launched program's, or 128 + the signal that killed it.
};

// Both record until the program and its instrumented descendants end, the duration passes, or this
// process is asked to stop by a signal. Both take over such signals while they run.
Result RecordCommand(const Options& options, const std::vector<std::string>& command);
Result RecordProcess(const Options& options, pid_t pid);

}  // namespace hookline::recorder
