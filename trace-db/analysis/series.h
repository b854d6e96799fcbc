#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hookline/core/window.h"
#include "hookline/db/subject.h"
#include "sqlite.h"

namespace hookline::db {

// One frame, or one call that is timed as frames are.
struct Sample {
  int64_t ts = 0;
  int64_t dur = 0;
  int64_t zone_id = 0;    // The call that began it, if any.
  uint32_t frame_id = 0;  // If it is in `frame`.
  uint32_t thread_id = 0;
  float overhead_dur = 0;
  int64_t paused_dur = 0;  // What the subject's clock leaves out of `dur`.

  [[nodiscard]] int64_t end_ts() const { return ts + dur + paused_dur; }
  [[nodiscard]] core::Window window() const { return {thread_id, ts, end_ts(), zone_id}; }
};

inline constexpr std::string_view kFrameSampleColumns =
    "ts, dur, zone_id, id, thread_id, overhead_dur";

// True for the rows of `unfinished_frame` that are of the same set as `frame`.
inline constexpr std::string_view kIsMainUnfinishedSql =
    "(zone_id NOT NULL OR name IN (SELECT frame_selector FROM capture WHERE frame_mode = "
    "'marked'))";

// From rows with those columns.
std::vector<Sample> ReadSamples(Statement row);

// A subject's samples in one capture, without the warm-up.
struct Series {
  std::vector<Sample> samples;     // In order of time.
  std::vector<Sample> unfinished;  // Each lasted at least its `dur`.
  std::vector<Sample> untimed;     // By this clock, each lasted at most its `dur`.
  std::string why_none;
  std::string why_partial;  // Set if some calls left no zone.
  Clock clock = Clock::kWall;

  [[nodiscard]] std::vector<int64_t> Durations() const;
  // Those ranked from one percentile up to another, and at least `fewest` if there are so many,
  // quickest first.
  [[nodiscard]] std::vector<Sample> Between(double from_percent, double to_percent,
                                            size_t fewest = 1) const {
    return BandBetween(from_percent, to_percent, fewest, SIZE_MAX).samples;
  }

  struct Band {
    int64_t count = 0;
    std::vector<Sample> samples;
  };
  // The same, but if there are more than `most`, about so many stand for them.
  [[nodiscard]] Band BandBetween(double from_percent, double to_percent, size_t fewest,
                                 size_t most) const;
};

// Throws `Error` if the subject's name matches nothing, or it has too many calls.
Series ReadSeries(const Connection& connection, const Subject& subject);

}  // namespace hookline::db
