#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "hookline/format/records.h"
#include "hookline/format/zone_stream.h"
#include "import/loss_table.h"
#include "import/pairer.h"
#include "import/thread_table.h"

namespace hookline::db {

// Follows each track from block to block, and repairs what does not fit, so that the pairer sees
// only consistent events. docs/database.md lists the repairs.
class TrackFollower {
 public:
  TrackFollower(Pairer& pairer, ThreadTable& threads, LossTable& losses)
      : pairer_(pairer), threads_(threads), losses_(losses) {}

  // May change the times in `events`.
  void Add(const format::Zones& block, format::ZoneEvents& events);
  // Zones that are open end at `ts_ns`, or at the track's last event if that is later.
  void End(format::TrackId id, int64_t ts_ns);
  void EndAll(int64_t ts_ns);
  // The trace begins in mid-run: a zone that is open by then has lost nothing but its start.
  void StartExcerpt(int64_t start_ns) { excerpt_start_ns_ = start_ns; }
  // Any track may have had a block in the damage.
  void NoteDamage() { ++damage_count_; }

 private:
  struct Track {
    format::TrackId id = 0;
    OpenZones open;
    int64_t now_ns = 0;
    uint64_t damage_count = 0;  // As of its last block.
  };

  Track& Find(format::TrackId id);
  void MatchStack(Track& track, std::span<const format::OpenZone> stated, int64_t base_ns);
  void CloseDownTo(Track& track, size_t depth);
  void Reopen(Track& track, std::span<const format::OpenZone> stated, int64_t base_ns);
  void Pair(Track& track, EventRun run, SkippedEvents& skipped);
  [[nodiscard]] size_t MaxDepth(const Track& track) const;

  Pairer& pairer_;
  ThreadTable& threads_;
  LossTable& losses_;
  std::map<format::TrackId, Track> tracks_;
  size_t open_count_ = 0;  // Over all tracks.
  uint64_t damage_count_ = 0;
  int64_t excerpt_start_ns_ = 0;
};

}  // namespace hookline::db
