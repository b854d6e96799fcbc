// All that depends on what a track shows. A new kind of track adds an entry here.
import type { ThemeColor } from "../ui/theme";

export interface Kind {
  title: string;
  shape: "bar" | "mark" | "plot";
  lanePx: number;
  /** By a span's label. Zones have their function's colour instead. */
  colors: ThemeColor[];
  /** The id and text of the rows `IN (?)`, to write on or beside them. */
  textSql?: string;
  /** One row for an id: `title`, `ts`, `dur`, `thread_id`, and any others for people. */
  detailSql: string;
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

/** In the order in which a thread shows them. */
export const KINDS: Record<string, Kind> = {
  frame: {
    title: "Frames",
    shape: "bar",
    lanePx: 20,
    colors: ["frame", "faint"],
    detailSql: `
      SELECT 'Frame ' || id AS title, ${place()}, dur, name, overhead_dur,
        iif(settling, 'left out of percentiles: the budget was still settling', NULL) AS note
      FROM frame WHERE id = ?`,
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
        WHEN 'left_out' THEN 'Left out of this excerpt' ELSE 'Loss: ' || reason END AS title,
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
    detailSql: `SELECT text AS title, ${place()}, 0 AS dur FROM message WHERE rowid = ?`,
  },
  flow: {
    title: "Flows",
    shape: "mark",
    lanePx: 16,
    colors: ["span"],
    textSql: "SELECT rowid, name || ' ' || key FROM flow WHERE rowid IN (?)",
    detailSql: `SELECT name AS title, ${place()}, 0 AS dur, key, step FROM flow WHERE rowid = ?`,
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
  zone: {
    title: "Zones",
    shape: "bar",
    lanePx: 19,
    colors: [],
    detailSql: `
      SELECT z.name AS title, ${place()}, dur, z.self_dur, depth, parent_id,
        iif(unfinished, 'unfinished: it lasted longer than this', NULL) AS note,
        (SELECT group_concat(coalesce(text, value), '; ') FROM zone_note WHERE zone_id = z.id) AS notes,
        s.calls AS calls_in_capture, p50_dur, p99_dur, file, line, module
      FROM zone z LEFT JOIN function f ON f.id = z.function_id
        LEFT JOIN function_stats s USING (function_id) WHERE z.id = ?`,
  },
};
