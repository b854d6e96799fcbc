#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hookline/format/records.h"
#include "import/function_table.h"
#include "import/zone_batch.h"

namespace hookline::db {

// The zones that a thread has open between two of its batches, outermost first.
struct OpenZones {
  std::vector<PairedZone> zones;
  std::vector<int64_t> ids;
};

// A run of one thread's events, which makes one batch.
struct EventRun {
  format::TrackId thread_id = 0;
  std::span<const format::FunctionId> codes;
  std::span<const int64_t> times_ns;  // Never decreasing, and not before any open zone's start.
  size_t max_depth = 0;
  bool exits_are_guessed = false;  // The zones that it ends are unfinished.
  int64_t starts_lost_at_ns = -1;  // A zone that it begins at this time really began earlier.
  bool gap_follows = false;
};

// The events of a thread's runs that made no zone.
struct SkippedEvents {
  uint64_t stray_exits = 0;
  uint64_t too_deep = 0;
  uint64_t open_too_deep = 0;  // Entries among `too_deep` whose exits have yet to be skipped.
};

// Pairs entries with exits, numbers the zones, and passes them on in batches.
class Pairer {
 public:
  Pairer(FunctionTable& functions, std::function<void(const ZoneBatch&)> consume);

  void Pair(const EventRun& run, OpenZones& open, SkippedEvents& skipped);

  [[nodiscard]] int64_t zone_count() const { return next_id_ - 1; }

 private:
  struct Progress {
    size_t zone_count;  // In `zones_`, with the root.
    size_t depth;
  };

  Progress Replay(const EventRun& run, size_t depth, SkippedEvents& skipped);
  void Suspend(const ZoneBatch& batch, size_t depth, OpenZones& open);

  FunctionTable& functions_;
  std::function<void(const ZoneBatch&)> consume_;
  int64_t next_id_ = 1;
  // A root that stands for the thread, then the resumed zones, then the new ones.
  std::vector<PairedZone> zones_;
  std::vector<PairedZone*> stack_;    // The root, then the open zones.
  std::vector<uint32_t> open_calls_;  // By slot; all zero between runs.
};

}  // namespace hookline::db
