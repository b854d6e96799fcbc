#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "hookline/core/window.h"
#include "hookline/format/heap_stream.h"
#include "sqlite.h"

namespace hookline::db {

// A scope's threads matter only to the first and the last, since threads share a heap.
struct HeapSums {
  format::HeapAmount allocated;  // In the scope.
  format::HeapAmount peak;       // Live when its process had the most, within the scope's time.
  format::HeapAmount live;       // At the scope's end.
  format::HeapAmount leaked;     // Allocated in the scope, and never freed.

  void Add(const HeapSums& other) {
    allocated.Add(other.allocated);
    peak.Add(other.peak);
    live.Add(other.live);
    leaked.Add(other.leaked);
  }
};

using HeapSumsByStack = std::map<int64_t, HeapSums>;  // 0 is the unknown stack.

// Sums up one process's heap events, in one pass and with no memory for any single block.
class HeapLedger {
 public:
  // For a whole capture. Its leaks include what an excerpt carries in.
  explicit HeapLedger(int64_t end_ts);
  // `windows` are as `WindowsOf` gives them, and not empty.
  HeapLedger(std::vector<core::Window> windows, int64_t end_ts);

  void Add(const format::HeapEvent& event);
  HeapSumsByStack Finish(const Connection& connection);

 private:
  struct Site {
    HeapSums sums;
    format::HeapAmount now;
    uint64_t peak_number = 0;  // Of the peak that `sums.peak` is from.
  };

  // The heap has stayed as it is from the last event until this time.
  void PassTime(int64_t ts);
  // A site's share of a peak is what it has when it first changes afterwards.
  void Settle(Site& site) const;

  std::vector<core::Window> windows_;  // Empty for a whole capture.
  std::vector<core::Window> times_;    // Those of any thread, by start.
  size_t next_time_ = 0;
  int64_t end_ts_;
  bool has_ended_ = false;
  int64_t last_ts_ = 0;

  std::unordered_map<format::HeapSiteId, Site> sites_;
  format::HeapAmount total_;
  int64_t peak_bytes_ = 0;
  uint64_t peak_number_ = 0;
};

}  // namespace hookline::db
