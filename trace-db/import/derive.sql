-- The import's last step, once `zone` can be read. It derives the tables of hookline.h's events
-- from the temporary table `note`. A start is paired
-- with the very next event of its name and key, so a missing end never lengthens another's.

CREATE TEMP VIEW own_note AS
SELECT note.rowid AS serial, note.*, process_id FROM note JOIN thread ON thread.id = thread_id;

INSERT INTO counter SELECT name, thread_id, ts, value FROM note WHERE kind = 'counter' ORDER BY ts;
INSERT INTO message SELECT thread_id, ts, text FROM note WHERE kind = 'message' ORDER BY ts;

-- One pass over the zones of these functions is far quicker than a search for each note.
CREATE INDEX temp.note_by_zone ON note (thread_id, ts, key) WHERE kind IN ('zone_text', 'zone_value');
INSERT INTO zone_note
SELECT noted.id, iif(kind = 'zone_text', text, NULL), iif(kind = 'zone_value', value, NULL)
FROM (SELECT max(id) AS id, thread_id, ts, function_id FROM zone
      WHERE function_id IN (SELECT key FROM note WHERE kind IN ('zone_text', 'zone_value'))
        AND EXISTS (SELECT * FROM note WHERE kind IN ('zone_text', 'zone_value') AND
                    thread_id = zone.thread_id AND ts = zone.ts AND key = zone.function_id)
      GROUP BY thread_id, ts, function_id) AS noted
CROSS JOIN note
  ON note.thread_id = noted.thread_id AND note.ts = noted.ts AND note.key = noted.function_id
WHERE kind IN ('zone_text', 'zone_value')
ORDER BY note.rowid;

INSERT INTO flow
SELECT name, key, row_number() OVER (PARTITION BY process_id, name, key ORDER BY ts, serial),
       thread_id, ts
FROM own_note WHERE kind = 'flow' ORDER BY ts;

CREATE TEMP TABLE interval AS
SELECT kind, name, key, value, next_value, thread_id, ts,
       iif(next_kind IN ('frame_mark', 'frame_end', 'span_end', 'free'), next_ts, NULL) AS end_ts,
       iif(next_kind IN ('frame_mark', 'frame_end', 'span_end', 'free'), next_thread_id, NULL)
         AS end_thread_id
FROM (SELECT *, lead(kind) OVER same AS next_kind, lead(ts) OVER same AS next_ts,
             lead(thread_id) OVER same AS next_thread_id, lead(value) OVER same AS next_value
      FROM own_note
      WHERE kind IN ('frame_mark', 'frame_begin', 'frame_end', 'span_begin', 'span_end', 'alloc', 'free')
      WINDOW same AS (
        PARTITION BY process_id, name, key,
                     CASE kind WHEN 'frame_end' THEN 'frame_begin' WHEN 'span_end' THEN 'span_begin'
                               WHEN 'free' THEN 'alloc' ELSE kind END
        ORDER BY ts, serial))
WHERE kind IN ('frame_mark', 'frame_begin', 'span_begin', 'alloc');

INSERT INTO async_span
SELECT name, key, thread_id, end_thread_id, ts, end_ts - ts FROM interval WHERE kind = 'span_begin'
ORDER BY ts;

INSERT INTO allocation
SELECT name, key, value, thread_id, ts, end_thread_id, end_ts FROM interval WHERE kind = 'alloc'
ORDER BY ts;

-- A frame over lost events may really be several.
CREATE TEMP TABLE lost_notes AS
SELECT ts, max(ts + dur) OVER (ORDER BY ts) AS reach  -- The latest end of a loss so far.
FROM loss WHERE reason IN ('dropped', 'paused', 'damaged');
CREATE INDEX temp.lost_notes_by_time ON lost_notes (ts, reach);
DELETE FROM interval AS f
WHERE kind IN ('frame_mark', 'frame_begin')
  AND f.ts <= (SELECT reach FROM lost_notes WHERE ts < f.end_ts ORDER BY ts DESC LIMIT 1);

INSERT INTO marked_frame
SELECT name, key, thread_id, end_thread_id, ts, end_ts - ts FROM interval
WHERE kind IN ('frame_mark', 'frame_begin') AND end_ts IS NOT NULL ORDER BY ts;

INSERT INTO frame (name, thread_id, ts, dur, overhead_dur)
SELECT name, thread_id, f.ts, end_ts - f.ts,
       iif(thread_id = end_thread_id,
           min(end_ts - f.ts, CAST(zone_cost_ps * (next_value - value) / 1000 AS INTEGER)), NULL)
FROM capture JOIN interval AS f ON frame_mode = 'marked' AND name = frame_selector
WHERE kind IN ('frame_mark', 'frame_begin') AND end_ts IS NOT NULL ORDER BY f.ts;

INSERT INTO unfinished_frame
SELECT name, thread_id, f.ts, max(0, capture.ts + capture.dur - f.ts), NULL
FROM capture JOIN interval AS f ON frame_mode = 'marked' AND name = frame_selector
WHERE kind = 'frame_begin' AND end_ts IS NULL;

-- The holder is whoever had the lock last, if it still did when the wait began.
INSERT INTO lock
SELECT text, key, thread_id, ts, held_ts - ts, release_ts - held_ts,
       iif(lag(release_ts) OVER turns > ts, lag(thread_id) OVER turns, NULL)
FROM (SELECT *, iif(lead(kind) OVER own = 'lock_held', lead(ts) OVER own, NULL) AS held_ts,
             iif(lead(kind, 2) OVER own = 'lock_release', lead(ts, 2) OVER own, NULL) AS release_ts
      FROM own_note WHERE kind IN ('lock_wait', 'lock_held', 'lock_release')
      WINDOW own AS (PARTITION BY key, thread_id ORDER BY ts, serial))
WHERE kind = 'lock_wait'
WINDOW turns AS (PARTITION BY process_id, key ORDER BY held_ts NULLS LAST)
ORDER BY ts;

-- Only what the budget mutes in the first frames' 20 ms is settling. A later frame always counts,
-- however it was recorded, and so do all the frames of a run that ended within that time.
WITH settled(ts) AS (
  SELECT max(ts) FROM function_switch
  WHERE by_budget AND ts < (SELECT ts FROM frame WHERE id = 1) + 20000000)
UPDATE frame SET settling = 1
WHERE id < (SELECT id FROM frame WHERE ts >= (SELECT ts FROM settled) ORDER BY id LIMIT 1);
