#include "import/frame_sink.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "import/frame_writer.h"
#include "loss_reasons.h"

namespace hookline::db {
namespace {

// When the thread's recording stopped, if that was inside a zone.
std::optional<int64_t> CutShortAt(const ZoneBatch& batch) {
  if (!batch.gap_follows || batch.resumed.empty() || batch.resumed.back().open())
    return std::nullopt;
  return batch.resumed.back().ts + batch.resumed.back().dur;
}

}  // namespace

FrameSink::FrameSink(const Connection& connection)
    : connection_(connection),
      found_(connection),
      insert_cut_(connection, "REPLACE INTO cut_short VALUES (?, ?)") {}

void FrameSink::Weigh(format::FunctionId function, int64_t zones) {
  constexpr int64_t kMostZones = 1 << 20;  // So that no sum overflows.
  weights_[function] = std::min(zones, kMostZones);
}

int64_t FrameSink::WeightOf(const PairedZone& zone) const {
  if (weights_.empty()) return 1;
  const auto found = weights_.find(zone.function_id);
  return found != weights_.end() ? found->second : 1;
}

void FrameSink::Add(const ZoneBatch& batch) {
  if (const std::optional<int64_t> ts = CutShortAt(batch)) insert_cut_.Run(batch.thread_id, *ts);
  if (mode_ == format::FrameMode::kBetweenCalls) AddIntervals(batch);
  if (mode_ == format::FrameMode::kCall) AddCalls(batch);
}

// Frames do not nest, so the zones of one are those that follow it at a greater depth.
void FrameSink::AddCalls(const ZoneBatch& batch) {
  const auto add = [&](const PairedZone& frame, int64_t id, size_t from, int64_t earlier_zones) {
    size_t end = from;
    if (weights_.empty()) {  // All that begins before it ends is inside it.
      const int64_t end_ts = frame.open() ? INT64_MAX : frame.ts + frame.dur;
      end = std::ranges::lower_bound(batch.begun.subspan(from), end_ts, {}, &PairedZone::ts) -
            batch.begun.begin();
    }
    int64_t zones = earlier_zones + static_cast<int64_t>(end - from);
    while (end < batch.begun.size() && batch.begun[end].depth > frame.depth)
      zones += WeightOf(batch.begun[end++]);
    if (frame.open()) {
      last_calls_[batch.thread_id].zones = zones;
    } else {
      found_.Add(
          {{frame.function_id, frame.ts, id, zones}, batch.thread_id, frame.unfinished, frame.dur});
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
      if (last.zone_id != 0) found_.Add({last, batch.thread_id, false, zone.ts - last.ts});
      last = {.function_id = zone.function_id, .ts = zone.ts, .zone_id = id};
    }
    last.zones += WeightOf(zone);
    ++id;
  }
  // What follows the last call is otherwise the program's shutdown.
  if (const std::optional<int64_t> ts = CutShortAt(batch); ts && last.zone_id != 0)
    found_.Add({last, batch.thread_id, true, *ts - last.ts});
  if (batch.gap_follows) last_calls_.erase(batch.thread_id);
}

void FrameSink::Finish(uint32_t zone_cost_ps, const std::function<void()>& now_and_then) {
  // A loss may be written before or after the zones around it, so this waits for the end. Damage
  // has no known time; the gap that it leaves in a thread already broke that interval.
  constexpr int64_t kAnyThread = -1;
  LostTime lost(connection_, "SELECT coalesce(thread_id, -1), ts, dur FROM loss WHERE NOT " +
                                 LossHasSql(kSparesFrames | kEndsZones));
  FrameWriter frames(connection_, zone_cost_ps);
  // The name is cut because every row repeats it.
  Statement name(connection_, "SELECT substr(name, 1, 256) FROM function WHERE id = ?");
  format::FunctionId named = 0;
  found_.Drain(now_and_then, [&](const Found& found) {
    const auto& [call, thread_id, unfinished, dur] = found;
    if (mode_ == format::FrameMode::kBetweenCalls &&
        (lost.Meets(thread_id, call.ts, call.ts + dur) ||
         lost.Meets(kAnyThread, call.ts, call.ts + dur))) {
      return;
    }
    if (std::exchange(named, call.function_id) != call.function_id) name.Bind(named).Step();
    if (unfinished)
      return frames.AddUnfinished(name.Bytes(0), thread_id, call.ts, dur, call.zone_id);
    frames.Add(name.Bytes(0), thread_id, call.ts, dur, call.zone_id,
               static_cast<double>(call.zones));
  });
  frames.Finish();
}

}  // namespace hookline::db
