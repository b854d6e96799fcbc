#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "hookline/core/comparison.h"
#include "hookline/db/database.h"
#include "hookline/db/gpu.h"
#include "hookline/db/subject.h"

namespace hookline::db {

// Part of the difference between slow frames and typical ones. Times and calls are means a frame.
struct Cause : core::PathCause {
  // For work on another thread, whose `dur` may exceed `extra_dur` if it ran in parallel.
  std::string thread;
  std::string waiting_in;  // Where the frame's thread was meanwhile.

  // For a wait in `path`. A lock without a name is a mutex that only the kernel saw.
  std::string lock;
  // Of the longest wait: the thread that ended it, and where that was. Or who had the core.
  std::string holder;
  std::string blocked_in;  // As `thread_state.cause`.
  std::string site;        // Of the longest wait, by a sample.

  // Gives up time that another cause explains better.
  void GiveUp(double moved_dur) {
    extra_dur -= moved_dur;
    dur.after -= moved_dur;
  }

  // Calls that took longer or were more, as against waiting.
  [[nodiscard]] bool IsWork() const { return kind <= Kind::kNewCalls; }
  [[nodiscard]] bool IsRecording() const { return kind == Kind::kOverhead || kind == Kind::kStall; }
  [[nodiscard]] std::string KindName() const;
  [[nodiscard]] std::string Function() const;
  [[nodiscard]] std::string PathText() const;
  // What happened, without the function's name or the extra time.
  [[nodiscard]] std::string Detail() const;
  // All of it, in a line.
  [[nodiscard]] std::string Describe() const;
};

struct WhyQuestion {
  Subject subject;
  double percentile = 99;        // The frames from here up are the slow ones,
  std::vector<Range> frame_ids;  // unless these are given.
};

struct FrameGroup {
  int64_t frames = 0;
  int64_t examined = 0;  // Fewer in a large capture: an even spread.
  double mean_dur = 0;   // Of those examined.
  GpuBounds gpu;         // Likewise.
};

struct Explanation {
  FrameGroup slow;
  FrameGroup typical;  // The middle half.
  int64_t folded_functions = 0;
  std::vector<Cause> causes;         // The most extra time first.
  std::vector<int64_t> slowest_ids;  // Of the first few slow frames, unless they were given.

  [[nodiscard]] double extra_dur() const { return slow.mean_dur - typical.mean_dur; }
  [[nodiscard]] double ShareOf(const Cause& cause) const { return cause.extra_dur / extra_dur(); }
  // Those worth showing to a person: the first, and any with 1%. None if the frames are no slower.
  [[nodiscard]] std::span<const Cause> LeadingCauses() const;
};

Explanation Why(const Database& database, const WhyQuestion& question = {});

}  // namespace hookline::db
