#include <fmt/core.h>

#include "gpu/gpu_sink.h"

namespace hookline::db {
namespace {

// A note's value is a length, or -1 for a run that was not timed. A wait is noted as it ends.
constexpr const char* kGatherSql = R"(
  CREATE TEMP TABLE gpu_note AS
  SELECT kind, process_id, thread_id, note.ts, key, note.name, text,
         iif(value >= 0, CAST(min(value, 1e15) AS INTEGER), NULL) AS value
  FROM note JOIN thread ON thread.id = thread_id
  WHERE kind IN ('gpu_submit', 'gpu_run', 'gpu_wait');
  CREATE INDEX temp.gpu_note_by_key ON gpu_note (kind, process_id, key);

  CREATE TEMP TABLE gpu_frame_at AS
  SELECT frame.id, process_id, thread_id, ts, dur FROM frame JOIN thread ON thread.id = thread_id;
  CREATE INDEX temp.gpu_frame_by_time ON gpu_frame_at (process_id, ts);

  INSERT INTO gpu_queue
  SELECT thread_id, name, text FROM gpu_note WHERE kind = 'gpu_run' GROUP BY thread_id;

  -- The stretches in which any of a process's queues ran, and how long those before each were.
  CREATE TEMP TABLE gpu_busy AS
  SELECT process_id, ts, end_ts - ts AS dur,
         sum(end_ts - ts) OVER (PARTITION BY process_id ORDER BY ts) - (end_ts - ts) AS before
  FROM (SELECT process_id, ts + value AS end_ts,
               max(ts, coalesce(max(ts + value) OVER (
                 PARTITION BY process_id ORDER BY ts
                 ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)) AS ts
        FROM gpu_note WHERE kind = 'gpu_run' AND value > 0)
  WHERE end_ts > ts;
  CREATE INDEX temp.gpu_busy_by_time ON gpu_busy (process_id, ts);)";

// These two are expressions about the row `r`, which has a process_id.
std::string FrameAt(std::string_view ts) {
  return fmt::format(R"(
    (SELECT iif({0} < f.ts + f.dur, f.id, NULL) FROM gpu_frame_at f
     WHERE f.process_id = r.process_id AND f.ts <= {0} ORDER BY f.ts DESC LIMIT 1))",
                     ts);
}

std::string BusyBetween(std::string_view from_ts, std::string_view to_ts) {
  constexpr std::string_view kUntil = R"(coalesce(
    (SELECT before + min(b.dur, {0} - b.ts) FROM gpu_busy b
     WHERE b.process_id = r.process_id AND b.ts <= {0} ORDER BY b.ts DESC LIMIT 1), 0))";
  return fmt::format(kUntil, to_ts) + " - " + fmt::format(kUntil, from_ts);
}

constexpr std::string_view kEventsSql = R"(
  INSERT INTO gpu_submission
  SELECT NULL, r.key, r.thread_id, run.thread_id, {}, r.value, r.ts,
         iif(run.value NOT NULL, max(run.ts - r.ts, 0), NULL),
         iif(run.value NOT NULL, run.ts, NULL), run.value
  FROM gpu_note r LEFT JOIN gpu_note run
    ON run.kind = 'gpu_run' AND run.process_id = r.process_id AND run.key = r.key
   AND run.rowid = (SELECT rowid FROM gpu_note
                    WHERE kind = 'gpu_run' AND process_id = r.process_id AND key = r.key)
  WHERE r.kind = 'gpu_submit' ORDER BY r.ts;

  INSERT INTO gpu_wait
  SELECT text, thread_id, {}, ts - value, value, {}
  FROM gpu_note r WHERE kind = 'gpu_wait' AND value NOT NULL ORDER BY ts - value;

  INSERT INTO gpu_report
  SELECT id, process_id, kind, ts, dur, {} FROM gpu_heading r;)";

// A frame is bound by what took most of it. A program that polls never waits, so a GPU that is
// nearly always busy settles the matter too. The display holds a frame up in whichever call waits
// next, which is often for a fence, so every wait while no queue runs counts as presenting.
constexpr std::string_view kFramesSql = R"(
  WITH submitted AS (SELECT frame_id, CAST(total(dur) AS INTEGER) AS gpu_dur
                     FROM gpu_submission GROUP BY frame_id),
  waited AS (SELECT frame_id, thread_id, CAST(total(dur) AS INTEGER) AS wait_dur,
                    total(dur - busy_dur) AS present_dur
             FROM gpu_wait GROUP BY frame_id, thread_id),
  parts AS MATERIALIZED (
    SELECT r.id, r.dur, coalesce(gpu_dur, 0) AS gpu_dur, {} AS busy_dur,
           min(coalesce(wait_dur, 0), r.dur) AS wait_dur, coalesce(present_dur, 0) AS present_dur
    FROM gpu_frame_at r LEFT JOIN submitted s ON s.frame_id = r.id
    LEFT JOIN waited w ON w.frame_id = r.id AND w.thread_id = r.thread_id
    WHERE r.process_id IN (SELECT process_id FROM gpu_busy))
  INSERT INTO gpu_frame
  SELECT id, dur - wait_dur, wait_dur, gpu_dur, busy_dur,
         CASE WHEN busy_dur >= min(0.9 * dur, max(dur - wait_dur, present_dur)) THEN 'gpu'
              WHEN present_dur > dur - wait_dur THEN 'present' ELSE 'cpu' END
  FROM parts;)";

// As rows of the tables that the timeline, the exports and `check` already know.
constexpr const char* kShownSql = R"(
  INSERT INTO flow
  SELECT 'GPU submit', number, step, iif(step = 1, thread_id, queue_thread_id),
         iif(step = 1, submit_ts, submit_ts + queued_dur) AS at
  FROM gpu_submission, (SELECT 1 AS step UNION SELECT 2) WHERE at NOT NULL ORDER BY at;

  INSERT INTO async_span
  SELECT 'Queued for ' || name, number, thread_id, queue_thread_id, submit_ts, queued_dur
  FROM gpu_submission JOIN thread ON thread.id = queue_thread_id WHERE queued_dur NOT NULL;

  INSERT INTO marked_frame
  SELECT 'GPU', frame_id, queue_thread_id, queue_thread_id, ts, dur, 0
  FROM (SELECT *, max(busy_dur) FROM (
          SELECT frame_id, queue_thread_id, min(ts) AS ts, max(ts + dur) - min(ts) AS dur,
                 total(dur) AS busy_dur
          FROM gpu_submission WHERE frame_id NOT NULL AND dur NOT NULL GROUP BY 1, 2)
        GROUP BY frame_id)
  ORDER BY ts;)";

}  // namespace

void DeriveGpuTables(const Connection& connection) {
  if (!connection.QueryInt("SELECT 1 FROM gpu_heading") &&
      !connection.QueryInt("SELECT 1 FROM note WHERE kind IN ('gpu_submit', 'gpu_run')")) {
    return;
  }
  connection.Execute(kGatherSql);
  // By their middles, since one that ends a frame or is a frame lies on the very edge.
  connection.Execute(fmt::format(kEventsSql, FrameAt("r.ts"), FrameAt("r.ts - r.value / 2"),
                                 BusyBetween("r.ts - r.value", "r.ts"),
                                 FrameAt("r.ts + r.dur / 2")));
  connection.Execute(fmt::format(kFramesSql, BusyBetween("r.ts", "r.ts + r.dur")));
  connection.Execute(kShownSql);
  WriteGpuTrees(connection);
}

}  // namespace hookline::db
