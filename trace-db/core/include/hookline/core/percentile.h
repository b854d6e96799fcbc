#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace hookline::core {

// The rank, from 1, of the nearest-rank percentile among `count` sorted values. It is worked out in
// integers because in floating point 99.9% of 1000 is a little over 999.
inline int64_t NearestRank(double percent, int64_t count) {
  constexpr int64_t kWhole = 1'000'000'000;
  const int64_t parts = std::llround(percent / 100 * kWhole);
  const int64_t rank = (count / kWhole * parts) + ((count % kWhole * parts + kWhole - 1) / kWhole);
  return std::max<int64_t>(rank, 1);
}

// Of one value or more, which it reorders.
inline int64_t Percentile(std::vector<int64_t>& values, double percent) {
  const auto nth = values.begin() + (NearestRank(percent, std::ssize(values)) - 1);
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace hookline::core
