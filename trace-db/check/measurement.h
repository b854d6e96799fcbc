#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "analysis/series.h"
#include "hookline/core/comparison.h"
#include "hookline/db/subject.h"
#include "sqlite.h"

namespace hookline::db {

inline constexpr int64_t kUnboundedDur = std::numeric_limits<int64_t>::max();

// One percentile of one run.
struct Measurement {
  int64_t frames = 0;
  int64_t dur = 0;
  double noise = 0;
  int64_t net_dur = 0;  // Without stalls and the estimated cost of recording.
  // If every missing frame was quick, or slow.
  int64_t least_dur = 0;
  int64_t most_dur = 0;
  std::string why_unsure;  // What is missing, if these differ from `dur`.
  std::string refusal;     // If set, no verdict can rest on this.
};

Measurement Measure(const Connection& connection, const Subject& subject, const Series& series,
                    double percent);

// The frames that decide a percentile: on their own threads, and on the others.
struct TailProfile {
  core::Profile own;
  core::Profile others;
};

TailProfile ProfileTail(const Connection& connection, const Series& series, double percent,
                        int64_t zones);

}  // namespace hookline::db
