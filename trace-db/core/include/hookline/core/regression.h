// Whether a percentile has grown, allowing for noise between runs and within them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hookline::core {

// The standard error of the percentile's logarithm, from one run. `durs` are in order of time:
// slow frames come in bursts, and a burst is less evidence than as many frames apart.
double PercentileNoise(std::span<const int64_t> durs, double percent);

struct RunValue {
  double dur = 0;
  double noise = 0;  // As `PercentileNoise`.
};

// The ratios are after over before. Each bound holds with 90% confidence.
struct Growth {
  double before_dur = 0;
  double after_dur = 0;
  double ratio = 1;
  double least_ratio = 1;
  double most_ratio = 1;
  bool is_significant = false;  // Above 1, with 97.5% confidence.
};

// Each side needs a run or more.
Growth EstimateGrowth(std::span<const RunValue> before, std::span<const RunValue> after);

}  // namespace hookline::core
