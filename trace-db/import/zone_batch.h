#pragma once

#include <cstdint>
#include <span>

#include "hookline/format/records.h"

namespace hookline::db {

struct PairedZone {
  static constexpr int64_t kOpen = -1;

  int64_t ts = 0;
  int64_t dur = kOpen;
  int64_t children_dur = 0;
  format::FunctionId function_id = 0;
  uint32_t slot = 0;  // The function's index among those that have been called.
  uint32_t depth = 0;
  bool recursive = false;   // Inside another call of its function.
  bool is_frame = false;    // A call of a frame function, and not inside another.
  bool start_lost = false;  // It began before `ts`.
  bool unfinished = false;  // It lasted longer than `dur`.

  [[nodiscard]] bool open() const { return dur == kOpen; }
};

// What a run of one thread's events did. Each zone is in `begun` once. If it is open there, it is
// in `resumed` of the thread's next batches, up to the one in which it ends.
struct ZoneBatch {
  format::TrackId thread_id = 0;
  std::span<const PairedZone> resumed;  // Outermost first.
  std::span<const int64_t> resumed_ids;
  std::span<const PairedZone> begun;  // In order of entry, with ids that count up from `first_id`.
  int64_t first_id = 0;
  bool gap_follows = false;  // The thread ends here, or events are missing.

  // Calls `visit(zone, id)` for each zone that ended in this batch.
  void ForEachEnded(auto visit) const {
    for (size_t i = 0; i < resumed.size(); ++i) {
      if (!resumed[i].open()) visit(resumed[i], resumed_ids[i]);
    }
    for (int64_t id = first_id; const PairedZone& zone : begun) {
      if (!zone.open()) visit(zone, id);
      ++id;
    }
  }
};

}  // namespace hookline::db
