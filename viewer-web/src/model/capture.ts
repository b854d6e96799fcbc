import { type Engine, engines } from "../engine/engine";
import type { Source, Value } from "../engine/protocol";
import { KINDS, SINCE_START } from "./kinds";
import type { Process, Thread, Track } from "./layout";

export type Row = Record<string, Value>;

/** A zone, a frame or an event. */
export interface Item {
  kind: string;
  id: number;
}

export type Detail = Row & { title: string; ts: number; dur: number | null; thread_id?: number };

interface Facts {
  dur: number;
  zones: number;
  isExcerpt: number;
  frames: number;
  problems: number;
  hasGpu: number;
  command: string | null;
  hasFunctions: number;
  hasLocks: number;
  hasSamples: number;
  hasStates: number;
  hasAllocations: number;
  hasHeap: number;
}

export async function select<T = Row>(
  source: Source,
  sql: string,
  parameters: (string | number)[] = [],
  engine: Engine = engines.timeline,
  signal?: AbortSignal,
): Promise<T[]> {
  const { columns, rows } = await engine.call([source], "query", { sql, parameters }, signal);
  return rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])) as T);
}

/** One open database, and the little of it that is always needed. */
export class Capture {
  private constructor(
    readonly source: Source,
    readonly facts: Facts,
    readonly processes: Process[],
    readonly threads: Thread[],
    readonly tracks: Track[],
  ) {}

  static async open(source: Source): Promise<Capture> {
    const [[facts], processes, threads, tracks] = await Promise.all([
      select<Facts>(
        source,
        `SELECT dur, zones, is_excerpt AS isExcerpt, (SELECT total(items) FROM track WHERE kind = 'frame') AS frames,
           (SELECT count(*) FROM problem) AS problems,
           EXISTS (SELECT * FROM gpu_submission) OR EXISTS (SELECT * FROM gpu_report) AS hasGpu,
           (SELECT coalesce(nullif(cmdline, ''), name) FROM process ORDER BY id = 0, id) AS command,
           EXISTS (SELECT * FROM function) AS hasFunctions,
           EXISTS (SELECT * FROM sample) AS hasSamples, EXISTS (SELECT * FROM thread_state) AS hasStates,
           EXISTS (SELECT * FROM heap_site) AS hasHeap,
           EXISTS (SELECT * FROM lock) AS hasLocks, EXISTS (SELECT * FROM allocation) AS hasAllocations
         FROM capture`,
      ),
      select<Process>(source, "SELECT id, pid, name FROM process ORDER BY id"),
      select<Thread>(
        source,
        `SELECT id, process_id AS processId, tid, name FROM thread
         ORDER BY id NOT IN (SELECT thread_id FROM gpu_queue), id`,
      ),
      select<Track>(
        source,
        `SELECT id, kind, process_id AS processId, thread_id AS threadId, name, lanes,
           ts ${SINCE_START} AS fromNs, ts + dur ${SINCE_START} AS toNs FROM track`,
      ),
    ]);
    const known = tracks.filter(({ kind }) => Object.hasOwn(KINDS, kind));
    return new Capture(source, facts, processes, threads, known);
  }

  async detailOf({ kind, id }: Item): Promise<Detail | undefined> {
    return (await select<Detail>(this.source, KINDS[kind].detailSql, [id]))[0];
  }
}
