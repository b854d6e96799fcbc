#include "import/write_timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "import/track_writer.h"
#include "loss_reasons.h"

namespace hookline::db {
namespace {

// `sql` gives process_id, thread_id, name, ts, dur, the row's id and, for a counter, its value or
// else a label. The first four are the order.
struct EventKind {
  std::string_view kind;
  size_t most_lanes;  // The last takes whatever overlaps all others.
  std::string_view sql;
  bool has_values = false;
};

// What never ended has a NULL length, and lasts until the capture ends.
constexpr auto kEventKinds = std::to_array<EventKind>({
    {"frame", 4, "SELECT NULL, NULL, NULL, ts, dur, id, settling FROM frame ORDER BY id"},
    {"marked_frame", 4, R"(
       SELECT NULL, NULL, name, ts, dur, rowid, 0 FROM marked_frame
       WHERE name IS NOT (SELECT frame_selector FROM capture WHERE frame_mode = 'marked')
       ORDER BY name, ts)"},
    {"async_span", 16, R"(
       SELECT process_id, NULL, s.name, ts, dur, s.rowid, dur IS NULL
       FROM async_span s JOIN thread ON thread.id = thread_id ORDER BY 1, 3, 4)"},
    {"counter", 1, R"(
       SELECT process_id, NULL, c.name, ts, NULL, c.rowid, value
       FROM counter c JOIN thread ON thread.id = thread_id ORDER BY 1, 3, 4, 6)",
     true},
    // The kernel adds up a running thread's time only at its ticks, so the load is smoothed.
    {"process_usage", 1, R"(
       SELECT process_id, NULL, 'CPU load (%)', ts, dur, rowid,
              round(100 * total(cpu_dur) OVER near / total(dur) OVER near) FROM process_usage
       WINDOW near AS (PARTITION BY process_id ORDER BY ts ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)
       UNION ALL
       SELECT process_id, NULL, 'Page faults a second', ts, dur, rowid,
              round((1e9 * minor_faults + 1e9 * major_faults) / dur) FROM process_usage
       UNION ALL
       SELECT process_id, NULL, 'RSS (MB)', ts, dur, rowid, rss_bytes / 1e6 FROM process_usage
       ORDER BY 1, 3, 4)",
     true},
    {"heap_level", 1, R"(
       SELECT process_id, NULL, 'Heap (MB)', ts,
              iif(lead(ts) OVER own IS NULL, (SELECT max(end_ts) FROM thread t
                                              WHERE t.process_id = h.process_id) - ts, NULL),
              rowid, live_bytes / 1e6
       FROM heap_level h WINDOW own AS (PARTITION BY process_id ORDER BY rowid) ORDER BY 1, 4, 6)",
     true},
    {"allocation_stack", 1,
     "SELECT NULL, thread_id, NULL, ts, 0, rowid, 0 FROM allocation_stack ORDER BY 2, 4"},
    {"message", 1, "SELECT NULL, thread_id, NULL, ts, 0, rowid, 0 FROM message ORDER BY 2, 4"},
    {"flow", 1, "SELECT NULL, thread_id, NULL, ts, 0, rowid, 0 FROM flow ORDER BY 2, 4"},
    {"lock_hold", 4, R"(
       SELECT NULL, thread_id, NULL, ts + wait_dur, hold_dur, rowid, 0 FROM lock
       WHERE wait_dur IS NOT NULL ORDER BY 2, 4)"},
    {"lock_wait", 1, R"(
       SELECT NULL, thread_id, NULL, ts, wait_dur, rowid, 0 FROM lock
       WHERE holder_thread_id IS NOT NULL OR wait_dur IS NULL ORDER BY 2, 4)"},
    {"thread_state", 1, R"(
       SELECT NULL, thread_id, NULL, ts, dur, rowid,
              CASE state WHEN 'Running' THEN 0 WHEN 'R' THEN 1 WHEN 'S' THEN 2 ELSE 3 END
       FROM thread_state ORDER BY 2, 4)"},
    {"core", 1, R"(
       SELECT NULL, NULL, 'Core ' || cpu, ts, dur, rowid, thread_id FROM thread_state
       WHERE state = 'Running' ORDER BY cpu, ts)"},
    {"sample", 1, R"(
       SELECT NULL, thread_id, NULL, ts, 0, rowid,
              CASE event WHEN 'user' THEN 0 WHEN 'kernel' THEN 1 WHEN 'blocked' THEN 2 ELSE 3 END
       FROM sample ORDER BY 2, 4)"},
    {"loss", 1,
     R"(
       SELECT NULL, thread_id, NULL, ts, dur, rowid, iif({is_intended}, 2, reason = 'stall')
       FROM loss ORDER BY 2, 4)"},
    {"function_switch", 1, R"(
       SELECT process_id, NULL, NULL, ts, 0, rowid, iif(enabled, 2, by_budget) FROM function_switch s
       WHERE ts < (SELECT ts + dur FROM capture) AND (NOT enabled OR EXISTS (
         SELECT * FROM function_switch WHERE function_id = s.function_id AND rowid < s.rowid
                                         AND process_id = s.process_id AND NOT enabled))
       ORDER BY 1, 4)"},
});

// Gives each event the first lane that is free.
class Lanes {
 public:
  explicit Lanes(size_t most) : end_ts_(most) {}

  uint32_t Place(int64_t ts, int64_t end_ts) {
    const auto lane = std::find_if(end_ts_.begin(), end_ts_.end() - 1,
                                   [ts](int64_t busy_until_ts) { return busy_until_ts <= ts; });
    *lane = end_ts;
    return lane - end_ts_.begin();
  }

 private:
  std::vector<int64_t> end_ts_;
};

void WriteThreads(const Connection& connection, TrackWriter& writer,
                  const std::function<void()>& now_and_then) {
  TrackKey key = {"zone"};
  for (Statement chunk(connection, R"(
         SELECT thread_id, first_id, zone_count, last_ts FROM zone_chunk
         ORDER BY thread_id, last_ts, first_id)");
       chunk.Step(); now_and_then()) {
    if (key.thread_id != chunk.Int(0)) writer.Finish(key);
    key.thread_id = chunk.Int(0);
    writer.AddChunk(chunk.Int(1), chunk.Int(2), chunk.Int(3));
  }
  writer.Finish(key);
}

void WriteEvents(const Connection& connection, const EventKind& kind, TrackWriter& writer,
                 const std::function<void()>& now_and_then) {
  constexpr int64_t kRowsBetweenChecks = 1 << 14;
  constexpr int64_t kLatestTs = core::Span::kOpen - 1;
  const int64_t capture_end_ts = connection.QueryInt("SELECT ts + dur FROM capture").value_or(0);
  const bool has_values = kind.has_values;
  TrackKey key = {kind.kind};
  Lanes lanes(kind.most_lanes);
  std::optional<core::Span> last;
  // A counter's value lasts until the next one.
  const auto add_last = [&](int64_t next_ts) {
    if (last && has_values) {
      last->end_ts = std::min(last->end_ts, next_ts);
      last->peak_dur = last->end_ts - last->ts;
    }
    if (last) writer.AddEvent(*std::exchange(last, std::nullopt), has_values);
  };
  int64_t rows = 0;
  for (Statement row(connection, fmt::format(fmt::runtime(kind.sql),
                                             fmt::arg("is_intended", LossHasSql(kIntended))));
       row.Step();) {
    if (key.process_id != row.OptionalInt(0) || key.thread_id != row.OptionalInt(1) ||
        key.name != row.Bytes(2)) {
      add_last(kLatestTs);
      writer.Finish(key);
      key = {kind.kind, row.OptionalInt(0), row.OptionalInt(1), row.Text(2)};
      lanes = Lanes(kind.most_lanes);
    }
    core::Span event = {.ts = std::clamp<int64_t>(row.Int(3), 0, kLatestTs), .id = row.Int(5)};
    event.peak_dur = std::clamp<int64_t>(row.OptionalInt(4).value_or(capture_end_ts - event.ts), 0,
                                         kLatestTs - event.ts);
    event.end_ts = event.ts + event.peak_dur;
    event.lane = lanes.Place(event.ts, event.end_ts);
    if (has_values) {
      const Value value = row.Get(6);
      const auto* const real = std::get_if<double>(&value);
      event.low = event.high = event.last = real != nullptr ? *real : NAN;
    } else {
      event.label = row.Int(6);
    }
    add_last(event.ts);
    last = event;
    if (++rows % kRowsBetweenChecks == 0) now_and_then();
  }
  add_last(kLatestTs);
  writer.Finish(key);
}

}  // namespace

void WriteTimeline(const Connection& connection, const std::function<void()>& now_and_then) {
  SpanReader reader(connection);
  TrackWriter writer(connection, reader);
  WriteThreads(connection, writer, now_and_then);
  for (const EventKind& kind : kEventKinds) WriteEvents(connection, kind, writer, now_and_then);
}

}  // namespace hookline::db
