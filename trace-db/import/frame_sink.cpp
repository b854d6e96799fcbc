#include "import/frame_sink.h"

namespace hookline::db {
namespace {

// A loss may be written before or after the zones around it, so this waits for the end. `reach` is
// the latest end of a thread's losses so far, which makes the test two look-ups for each frame.
// Damage has no known time; the gap that it leaves in a thread already broke that interval.
constexpr const char* kDropIntervalsOverLossSql = R"(
  CREATE TEMP TABLE lost AS
  SELECT thread_id, ts, max(ts + dur) OVER (PARTITION BY thread_id ORDER BY ts) AS reach
  FROM loss WHERE reason NOT IN ('stall', 'unnamed_module', 'stack_switch', 'damaged', 'cut');
  CREATE INDEX temp.lost_by_time ON lost (thread_id, ts, reach);
  DELETE FROM found_frame AS f WHERE EXISTS (SELECT * FROM lost) AND (
    f.ts < (SELECT reach FROM lost WHERE thread_id = f.thread_id AND ts < f.ts + f.dur
            ORDER BY ts DESC LIMIT 1) OR
    f.ts < (SELECT reach FROM lost WHERE thread_id IS NULL AND ts < f.ts + f.dur
            ORDER BY ts DESC LIMIT 1));)";

constexpr const char* kWriteFramesSql = R"(
  INSERT INTO frame (name, thread_id, ts, dur, zone_id)
  SELECT name, thread_id, ts, dur, zone_id FROM found_frame CROSS JOIN function ON id = function_id
  WHERE NOT unfinished ORDER BY ts, zone_id;
  INSERT INTO unfinished_frame
  SELECT name, thread_id, ts, dur, zone_id FROM found_frame CROSS JOIN function ON id = function_id
  WHERE unfinished ORDER BY ts, zone_id;)";

}  // namespace

FrameSink::FrameSink(const Connection& connection)
    : connection_(connection),
      insert_(connection, "INSERT INTO found_frame VALUES (?, ?, ?, ?, ?, ?)") {}

void FrameSink::Add(const ZoneBatch& batch) {
  if (mode_ == format::FrameMode::kBetweenCalls) AddIntervals(batch);
  if (mode_ != format::FrameMode::kCall) return;
  batch.ForEachEnded([&](const PairedZone& zone, int64_t id) {
    if (zone.is_frame) {
      insert_.Run(zone.function_id, batch.thread_id, zone.ts, zone.dur, id, zone.unfinished);
    }
  });
}

void FrameSink::AddIntervals(const ZoneBatch& batch) {
  for (int64_t id = batch.first_id; const PairedZone& zone : batch.begun) {
    if (zone.is_frame) {
      Call& last = last_calls_[batch.thread_id];
      if (last.zone_id != 0) {
        insert_.Run(last.function_id, batch.thread_id, last.ts, zone.ts - last.ts, last.zone_id,
                    false);
      }
      last = {.function_id = zone.function_id, .ts = zone.ts, .zone_id = id};
    }
    ++id;
  }
  if (batch.gap_follows) last_calls_.erase(batch.thread_id);
}

void FrameSink::Finish() {
  if (mode_ == format::FrameMode::kBetweenCalls) connection_.Execute(kDropIntervalsOverLossSql);
  connection_.Execute(kWriteFramesSql);
}

}  // namespace hookline::db
