#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace hookline::db {

// Both ends are included.
struct Range {
  int64_t min = std::numeric_limits<int64_t>::min();
  int64_t max = std::numeric_limits<int64_t>::max();

  [[nodiscard]] bool Contains(int64_t value) const { return min <= value && value <= max; }
};

// A zone must meet every condition. The default takes them all.
struct ZoneFilter {
  Range id;
  Range thread_id;
  Range ts;
  Range dur;
  std::optional<std::vector<uint32_t>> function_ids;
};

}  // namespace hookline::db
