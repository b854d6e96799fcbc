#pragma once

#include <string>
#include <vector>

#include "playback.h"

namespace hookline::vulkan {

struct Zone {
  struct Subject {
    std::string name;
    bool began_earlier = false;
    bool ends_later = false;
  };

  Subject subject;
  uint64_t start_ticks = 0;
  uint64_t end_ticks = 0;
  std::vector<Zone> children;
};

// What was timed in a submission, with the pieces of a label or render pass made into one zone
// wherever that still nests.
std::vector<Zone> ZonesOf(const std::vector<Played>& nodes);

}  // namespace hookline::vulkan
