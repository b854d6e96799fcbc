-- The import's last step, once `zone` can be read. The temporary table `note` has those of
-- hookline.h's events that have a text of their own, or belong to a zone.

INSERT INTO message SELECT thread_id, ts, text FROM note WHERE kind = 'message' ORDER BY ts;

-- One pass over the zones of these functions is far quicker than a search for each note.
CREATE INDEX temp.note_by_zone ON note (thread_id, ts, key) WHERE kind GLOB 'zone_*';
CREATE TEMP TABLE noted_zone AS
SELECT noted.id, kind, text, value
FROM (SELECT max(id) AS id, thread_id, ts, function_id FROM zone
      WHERE function_id IN (SELECT key FROM note WHERE kind GLOB 'zone_*')
        AND EXISTS (SELECT * FROM note WHERE kind GLOB 'zone_*' AND
                    thread_id = zone.thread_id AND ts = zone.ts AND key = zone.function_id)
      GROUP BY thread_id, ts, function_id) AS noted
CROSS JOIN note
  ON note.thread_id = noted.thread_id AND note.ts = noted.ts AND note.key = noted.function_id
WHERE kind GLOB 'zone_*'
ORDER BY note.rowid;
INSERT INTO zone_note
SELECT id, iif(kind = 'zone_text', text, NULL), iif(kind = 'zone_value', value, NULL)
FROM noted_zone WHERE kind != 'zone_stack';
INSERT OR IGNORE INTO zone_stack SELECT id, value FROM noted_zone WHERE kind = 'zone_stack';

-- Only what the budget mutes in the first frames' 20 ms is settling. A later frame always counts,
-- however it was recorded, and so do all the frames of a run that ended within that time.
WITH settled(ts) AS (
  SELECT max(ts) FROM function_switch
  WHERE by_budget AND ts < (SELECT ts FROM frame WHERE id = 1) + 20000000)
UPDATE frame SET settling = 1
WHERE id < (SELECT id FROM frame WHERE ts >= (SELECT ts FROM settled) ORDER BY id LIMIT 1);
