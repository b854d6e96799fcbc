#include "import/frame_sink.h"

#include <fmt/core.h>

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

// The name is cut because every row repeats it.
constexpr const char* kWriteFramesSql = R"(
  INSERT INTO frame (name, thread_id, ts, dur, zone_id, overhead_dur)
  SELECT substr(name, 1, 256), thread_id, ts, dur, zone_id, min(dur, zones * {} / 1000)
  FROM found_frame CROSS JOIN function ON id = function_id
  WHERE NOT unfinished ORDER BY ts, zone_id;
  INSERT INTO unfinished_frame
  SELECT substr(name, 1, 256), thread_id, ts, dur, zone_id
  FROM found_frame CROSS JOIN function ON id = function_id
  WHERE unfinished ORDER BY ts, zone_id;)";

}  // namespace

FrameSink::FrameSink(const Connection& connection)
    : connection_(connection),
      insert_(connection, "INSERT INTO found_frame VALUES (?, ?, ?, ?, ?, ?, ?)") {}

void FrameSink::Add(const ZoneBatch& batch) {
  if (mode_ == format::FrameMode::kBetweenCalls) AddIntervals(batch);
  if (mode_ == format::FrameMode::kCall) AddCalls(batch);
}

// Frames do not nest, so the zones of one are those that follow it at a greater depth.
void FrameSink::AddCalls(const ZoneBatch& batch) {
  const auto add = [&](const PairedZone& frame, int64_t id, size_t from, int64_t earlier_zones) {
    size_t end = from;
    while (end < batch.begun.size() && batch.begun[end].depth > frame.depth) ++end;
    const int64_t zones = earlier_zones + static_cast<int64_t>(end - from);
    if (frame.open()) {
      last_calls_[batch.thread_id].zones = zones;
    } else {
      insert_.Run(frame.function_id, batch.thread_id, frame.ts, frame.dur, id, frame.unfinished,
                  zones);
    }
    return end;
  };
  size_t next = 0;
  for (size_t i = 0; i < batch.resumed.size(); ++i) {
    if (!batch.resumed[i].is_frame) continue;
    next = add(batch.resumed[i], batch.resumed_ids[i], 0, last_calls_[batch.thread_id].zones);
  }
  while (next < batch.begun.size()) {
    const PairedZone& zone = batch.begun[next++];
    if (zone.is_frame) next = add(zone, batch.first_id + static_cast<int64_t>(next) - 1, next, 1);
  }
  if (batch.gap_follows) last_calls_.erase(batch.thread_id);
}

void FrameSink::AddIntervals(const ZoneBatch& batch) {
  Call& last = last_calls_[batch.thread_id];
  for (int64_t id = batch.first_id; const PairedZone& zone : batch.begun) {
    if (zone.is_frame) {
      if (last.zone_id != 0) {
        insert_.Run(last.function_id, batch.thread_id, last.ts, zone.ts - last.ts, last.zone_id,
                    false, last.zones);
      }
      last = {.function_id = zone.function_id, .ts = zone.ts, .zone_id = id};
    }
    ++last.zones;
    ++id;
  }
  if (batch.gap_follows) last_calls_.erase(batch.thread_id);
}

void FrameSink::Finish(uint32_t zone_cost_ps) {
  if (mode_ == format::FrameMode::kBetweenCalls) connection_.Execute(kDropIntervalsOverLossSql);
  connection_.Execute(fmt::format(kWriteFramesSql, zone_cost_ps));
}

}  // namespace hookline::db
