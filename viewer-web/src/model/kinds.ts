// All that depends on what a track shows. A new kind of track adds an entry here.
import type { ThemeColor } from "../ui/theme";

export interface Kind {
  title: string;
  shape: "bar" | "mark" | "plot";
  lanePx: number;
  /** By a span's label. Without any, each label has a colour of its own. */
  colors: ThemeColor[];
  /** The id and text of the rows `IN (?)`, to write on or beside them. */
  textSql?: string;
  /** One row for an id: `title`, `ts`, `dur`, `thread_id`, and any others for people. */
  detailSql: string;
  /** For an id, the `threadId` and `ts` of each point that arrows lead through. */
  arrowsSql?: string;
}

/** Turns a stored time into one since the capture's start. */
export const SINCE_START = "- (SELECT ts FROM capture)";

export const threadName = (id: string): string =>
  `(SELECT name || coalesce(' (' || tid || ')', '') FROM thread WHERE thread.id = ${id})`;

const place = (ts = "ts") =>
  `${ts} ${SINCE_START} AS ts, thread_id, ${threadName("thread_id")} AS thread`;

const lockSql = (verb: string, ts: string, dur: string) => `
  SELECT '${verb} ' || name AS title, ${place(ts)}, ${dur} AS dur, wait_dur, hold_dur,
    ${threadName("holder_thread_id")} AS waited_for, printf('0x%x', address) AS address
  FROM lock WHERE rowid = ?`;

const switchText = `(SELECT name FROM function WHERE id = function_id) ||
  iif(enabled, ' switched on', iif(by_budget, ' muted by the budget', ' switched off'))`;

/** A line for each function, innermost first. */
export const stackText = (id: string): string => `
  (WITH RECURSIVE step(level, parent_id, location_id) AS (
     SELECT 0, parent_id, location_id FROM stack WHERE id = ${id}
     UNION ALL
     SELECT level + 1, iif(inlined_at_id, step.parent_id, stack.parent_id),
       coalesce(inlined_at_id, stack.location_id)
     FROM step JOIN location ON location.id = step.location_id
       LEFT JOIN stack ON stack.id = step.parent_id
     WHERE level < 200)
   SELECT group_concat(f.name || coalesce(':' || l.line, ''), char(10))
   FROM step CROSS JOIN location l ON l.id = location_id
     CROSS JOIN stack_function f ON f.id = function_id
   WHERE level = 0 OR f.name != '(recording)')`;

const stateText = `CASE state WHEN 'Running' THEN 'running on core ' || cpu
  WHEN 'R' THEN 'waits for a core' || coalesce(', which ' || cause || ' has', '')
  ELSE 'blocked' || coalesce(': ' || cause, '') END`;

/** From the waker to where the thread next runs, for any state on either side of a wake-up. */
const WAKE_SQL = `
  WITH wake AS (
    SELECT r.* FROM thread_state t JOIN thread_state r ON r.thread_id = t.thread_id AND r.ts =
      CASE t.state WHEN 'R' THEN t.ts
        WHEN 'Running' THEN (SELECT max(ts) FROM thread_state WHERE thread_id = t.thread_id AND ts < t.ts)
        ELSE t.ts + t.dur END
    WHERE t.rowid = ? AND r.waker_thread_id NOT NULL)
  SELECT waker_thread_id AS threadId, ts ${SINCE_START} AS ts FROM wake
  UNION ALL SELECT thread_id, ts + dur ${SINCE_START} FROM wake`;

const FLOW_SQL = `
  SELECT b.thread_id AS threadId, b.ts ${SINCE_START} AS ts
  FROM flow a JOIN thread ta ON ta.id = a.thread_id
    CROSS JOIN flow b ON b.key = a.key AND b.name = a.name JOIN thread tb ON tb.id = b.thread_id
  WHERE a.rowid = ? AND ta.process_id = tb.process_id AND abs(a.step - b.step) < 500 ORDER BY b.step`;

/** Columns for the row `z` of a view of thread states, if the capture has any. */
const split = (view: string) =>
  ["running_dur", "runnable_dur", "blocked_dur"]
    .map((column) => `(SELECT nullif(${column}, 0) FROM ${view} WHERE id = z.id) AS ${column}`)
    .join();

/** In the order in which a thread shows them. */
export const KINDS: Record<string, Kind> = {
  frame: {
    title: "Frames",
    shape: "bar",
    lanePx: 20,
    colors: ["frame", "faint"],
    detailSql: `
      SELECT 'Frame ' || id AS title, ${place()}, dur, ${split("frame_state")}, name, overhead_dur,
        bound, cpu_dur, gpu_dur,
        iif(settling, 'left out of percentiles: the budget was still settling', NULL) AS note
      FROM frame z LEFT JOIN gpu_frame ON frame_id = id WHERE id = ?`,
  },
  core: {
    title: "Core",
    shape: "bar",
    lanePx: 16,
    colors: [],
    textSql: `SELECT rowid, ${threadName("thread_id")} FROM thread_state WHERE rowid IN (?)`,
    detailSql: `
      SELECT ${threadName("thread_id")} AS title, ${place()}, dur, cpu AS core
      FROM thread_state WHERE rowid = ?`,
    arrowsSql: WAKE_SQL,
  },
  marked_frame: {
    title: "Frames",
    shape: "bar",
    lanePx: 18,
    colors: ["frame"],
    detailSql: `SELECT name AS title, ${place()}, dur, key FROM marked_frame WHERE rowid = ?`,
  },
  loss: {
    title: "Loss and stalls",
    shape: "bar",
    lanePx: 14,
    colors: ["bad", "warn", "line"],
    textSql: "SELECT rowid, replace(reason, '_', ' ') FROM loss WHERE rowid IN (?)",
    detailSql: `
      SELECT CASE reason WHEN 'stall' THEN 'Stall: waited for the recorder'
        WHEN 'kernel_paused' THEN 'Sampling was paused' WHEN 'left_out' THEN 'Left out of this excerpt' ELSE 'Loss: ' || reason END AS title,
        ${place()}, dur, events AS missing_events FROM loss WHERE rowid = ?`,
  },
  function_switch: {
    title: "Muted functions",
    shape: "mark",
    lanePx: 16,
    colors: ["faint", "warn", "good"],
    textSql: `SELECT rowid, ${switchText} FROM function_switch WHERE rowid IN (?)`,
    detailSql: `
      SELECT ${switchText} AS title, ts ${SINCE_START} AS ts, 0 AS dur,
        (SELECT group_concat(name, ', ') FROM (
          SELECT name FROM function_switch JOIN function ON id = function_id
          WHERE function_switch.rowid > s.rowid AND ts = s.ts AND enabled = s.enabled LIMIT 30))
        AS with_it
      FROM function_switch s WHERE rowid = ?`,
  },
  counter: {
    title: "Counter",
    shape: "plot",
    lanePx: 44,
    colors: ["accent"],
    detailSql: `SELECT name AS title, ${place()}, 0 AS dur, value FROM counter WHERE rowid = ?`,
  },
  process_usage: {
    title: "Usage",
    shape: "plot",
    lanePx: 30,
    colors: ["span"],
    detailSql: `
      SELECT name || ' used' AS title, ts ${SINCE_START} AS ts, dur, cpu_dur, rss_bytes,
        minor_faults, major_faults
      FROM process_usage JOIN process ON id = process_id WHERE process_usage.rowid = ?`,
  },
  heap_level: {
    title: "Heap",
    shape: "plot",
    lanePx: 44,
    colors: ["accent"],
    detailSql: `
      SELECT 'Heap' AS title, ts ${SINCE_START} AS ts, 0 AS dur, live_bytes, live_blocks
      FROM heap_level WHERE rowid = ?`,
  },
  async_span: {
    title: "Spans",
    shape: "bar",
    lanePx: 18,
    colors: ["span", "faint"],
    textSql: "SELECT rowid, name || ' ' || key FROM async_span WHERE rowid IN (?)",
    detailSql: `
      SELECT name AS title, ${place()}, dur, key,
        coalesce(${threadName("end_thread_id")}, 'never') AS ended_on
      FROM async_span WHERE rowid = ?`,
  },
  message: {
    title: "Messages",
    shape: "mark",
    lanePx: 16,
    colors: ["accent"],
    textSql: "SELECT rowid, substr(text, 1, 200) FROM message WHERE rowid IN (?)",
    detailSql: `
      SELECT text AS title, ${place()}, 0 AS dur, ${stackText("m.stack_id")} AS stack
      FROM message NATURAL LEFT JOIN message_stack m WHERE message.rowid = ?`,
  },
  allocation_stack: {
    title: "Allocations",
    shape: "mark",
    lanePx: 16,
    colors: ["good"],
    textSql: "SELECT rowid, pool FROM allocation_stack WHERE rowid IN (?)",
    detailSql: `
      SELECT 'Allocation from ' || pool AS title, ${place()}, 0 AS dur, size AS bytes,
        printf('0x%x', address) AS address, free_ts - ts AS lifetime_dur,
        coalesce(${threadName("free_thread_id")}, 'never') AS freed_on,
        ${stackText("a.stack_id")} AS stack
      FROM allocation_stack a NATURAL LEFT JOIN allocation WHERE a.rowid = ?`,
  },
  flow: {
    title: "Flows",
    shape: "mark",
    lanePx: 16,
    colors: ["span"],
    textSql: "SELECT rowid, name || ' ' || key FROM flow WHERE rowid IN (?)",
    detailSql: `SELECT name AS title, ${place()}, 0 AS dur, key, step FROM flow WHERE rowid = ?`,
    arrowsSql: FLOW_SQL,
  },
  lock_wait: {
    title: "Lock waits",
    shape: "bar",
    lanePx: 15,
    colors: ["bad"],
    textSql: "SELECT rowid, 'waits for ' || name FROM lock WHERE rowid IN (?)",
    detailSql: lockSql("Waits for", "ts", "wait_dur"),
  },
  lock_hold: {
    title: "Locks held",
    shape: "bar",
    lanePx: 15,
    colors: ["good"],
    textSql: "SELECT rowid, 'holds ' || name FROM lock WHERE rowid IN (?)",
    detailSql: lockSql("Holds", "ts + wait_dur", "hold_dur"),
  },
  sample: {
    title: "Samples",
    shape: "mark",
    lanePx: 12,
    colors: ["accent", "warn", "faint", "span"],
    detailSql: `
      SELECT 'Sample: ' || event AS title, ${place()}, iif(event = 'blocked', dur, 0) AS dur,
        nullif(count, 1) AS count, ${stackText("stack_id")} AS stack
      FROM sample WHERE rowid = ?`,
  },
  thread_state: {
    title: "Thread states",
    shape: "bar",
    lanePx: 14,
    colors: ["good", "bad", "line", "warn"],
    textSql: `SELECT rowid, ${stateText} FROM thread_state WHERE rowid IN (?)`,
    detailSql: `
      SELECT ${stateText} AS title, ${place()}, dur, cpu AS core,
        ${threadName(`coalesce(t.waker_thread_id, (SELECT waker_thread_id FROM thread_state
          WHERE thread_id = t.thread_id AND ts = t.ts + t.dur AND t.state IN ('S', 'D')))`)} AS woken_by,
        ${stackText(`(SELECT stack_id FROM sample
          WHERE thread_id = t.thread_id AND ts = t.ts AND event = 'blocked')`)} AS stack
      FROM thread_state t WHERE rowid = ?`,
    arrowsSql: WAKE_SQL,
  },
  zone: {
    title: "Zones",
    shape: "bar",
    lanePx: 19,
    colors: [],
    detailSql: `
      SELECT z.name AS title, ${place()}, dur, z.self_dur, ${split("zone_state")}, depth, parent_id,
        iif(unfinished, 'unfinished: it lasted longer than this', NULL) AS note,
        (SELECT group_concat(coalesce(text, value), '; ') FROM zone_note WHERE zone_id = z.id) AS notes,
        ${stackText("(SELECT stack_id FROM zone_stack WHERE zone_id = z.id)")} AS stack,
        s.calls AS calls_in_capture, p50_dur, p99_dur, file, line, module
      FROM zone z LEFT JOIN function f ON f.id = z.function_id
        LEFT JOIN function_stats s USING (function_id) WHERE z.id = ?`,
  },
};
