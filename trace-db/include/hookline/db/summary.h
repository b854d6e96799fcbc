#pragma once

// What `hookline report` shows. Times are nanoseconds.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hookline/core/durations.h"
#include "hookline/db/database.h"

namespace hookline::db {

struct CaptureSummary {
  std::string command;  // Of the first process.
  int64_t dur = 0;
  int64_t processes = 0;
  int64_t threads = 0;
  int64_t zones = 0;
  int64_t functions_called = 0;
  int64_t functions_known = 0;
  bool is_excerpt = false;
};

struct SlowFrame {
  int64_t id = 0;
  int64_t since_start = 0;
  int64_t dur = 0;
  std::string thread;
};

struct FrameSummary {
  std::string selector;
  std::string mode;  // As `capture.frame_mode`.
  int64_t count = 0;
  int64_t settling_count = 0;  // Of those, the first few that all figures below leave out.
  int64_t mean_overhead_dur = 0;
  std::string why_none;  // If there are none.
  int64_t unfinished_count = 0;
  int64_t longest_unfinished_dur = 0;
  int64_t p50_dur = 0;
  int64_t p90_dur = 0;
  int64_t p99_dur = 0;
  int64_t p999_dur = 0;
  int64_t max_dur = 0;
  std::vector<core::DurationBin> histogram;
  std::vector<SlowFrame> slowest;
};

struct FunctionSummary {
  std::string name;
  int64_t calls = 0;
  int64_t total_dur = 0;
  int64_t self_dur = 0;
  std::optional<int64_t> p50_dur;
  std::optional<int64_t> p99_dur;
  bool partial = false;
};

// The rows of `loss` that share a reason.
struct LossSummary {
  std::string reason;
  std::string meaning;
  int64_t count = 0;
  int64_t dur = 0;
  std::optional<int64_t> events;
};

struct ProblemSummary {
  std::string kind;
  int64_t stake_dur = 0;
  std::string summary;
  std::string advice;
};

struct Summary {
  CaptureSummary capture;
  FrameSummary frames;
  int64_t recorded_dur = 0;  // All self time, over all threads.
  std::vector<FunctionSummary> by_self_dur;
  std::vector<FunctionSummary> by_total_dur;
  // Only if there are no zones. The samples of running time are its calls, and `recorded_dur`.
  std::vector<FunctionSummary> by_samples;
  std::vector<LossSummary> losses;
  std::vector<ProblemSummary> problems;
};

// Each ranking has at most `top` entries.
Summary Summarize(const Database& database, int64_t top);

// Those that percentiles cover.
int64_t CountFrames(const Database& database);

// For a database without frames: the cause, and how to get some.
std::string WhyNoFrames(const Connection& connection);

}  // namespace hookline::db
