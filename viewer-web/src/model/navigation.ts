// Stepping through frames and search results.
import { engines } from "../engine/engine";
import type { Source } from "../engine/protocol";
import { goTo, report } from "./actions";
import { select } from "./capture";
import { SINCE_START } from "./kinds";
import * as state from "./state";
import { widthOf } from "./viewport";

// Each press of a key starts from where the last one ended.
let navigation = Promise.resolve();
function navigate(kind: string, find: () => Promise<number | undefined>): void {
  navigation = navigation
    .then(find)
    .then((id) => (id ? goTo({ kind, id }) : undefined))
    .catch(report);
}

async function frameId(sql: string, parameters: number[]): Promise<number | undefined> {
  const source = state.capture.value?.source;
  return source && (await select<{ id: number }>(source, sql, parameters))[0]?.id;
}

export function stepFrame(step: 1 | -1): void {
  navigate("frame", async () => {
    const id = state.frame.value?.id;
    const beside =
      step > 0 ? "min(id) AS id FROM frame WHERE id > ?" : "max(id) AS id FROM frame WHERE id < ?";
    if (id) return frameId(`SELECT ${beside}`, [id]);
    // The first frame from the view's start. Ids are in order of time, and `ts` has no index.
    const isEarly = `(SELECT ts ${SINCE_START} FROM frame WHERE id >= (low + high) / 2 ORDER BY id) < ?1`;
    return frameId(
      `WITH RECURSIVE search(low, high) AS (
         SELECT 1, max(id) FROM frame UNION ALL
         SELECT iif(${isEarly}, (low + high) / 2 + 1, low), iif(${isEarly}, high, (low + high) / 2)
         FROM search WHERE low < high)
       SELECT min(id) AS id FROM frame WHERE id >= (SELECT max(low) FROM search)`,
      [Math.round(state.view.value.fromNs)],
    );
  });
}

let lastRanked: number | undefined;

/** Goes down the ranking of frames, from the slowest unless it was going down already. */
export function stepSlowest(step: 1 | -1): void {
  navigate("frame", async () => {
    const from = state.frame.value;
    const [relation, order] = step > 0 ? ["<", "DESC"] : [">", "ASC"];
    const id =
      from && (from.id === lastRanked || step < 0)
        ? await frameId(
            `SELECT id FROM frame WHERE NOT settling AND dur ${relation}= ?1
               AND (dur, id) ${relation} (?1, ?2) ORDER BY dur ${order}, id ${order} LIMIT 1`,
            [widthOf(from), from.id],
          )
        : await frameId(
            "SELECT id FROM frame WHERE NOT settling ORDER BY dur DESC, id DESC LIMIT 1",
            [],
          );
    return (lastRanked = id ?? lastRanked);
  });
}

const calledFunctions = new WeakMap<Source, Promise<{ id: number; name: string }[]>>();

export async function updateMatches(): Promise<void> {
  const [text, source] = [state.search.value.trim().toLowerCase(), state.capture.value?.source];
  if (!text || !source) return void (state.matches.value = undefined);
  // SQLite knows the letter case of ASCII alone.
  const sql = "SELECT function_id AS id, name FROM function_stats";
  const functions = calledFunctions.get(source) ?? select(source, sql);
  calledFunctions.set(source, functions);
  const found = (await functions).filter(({ name }) => String(name).toLowerCase().includes(text));
  if (text === state.search.value.trim().toLowerCase())
    state.matches.value = new Set(found.map(({ id }) => id));
}

export function stepMatch(backwards: boolean): void {
  navigate("zone", async () => {
    await updateMatches();
    const source = state.capture.value?.source;
    const functionIds = [...(state.matches.value ?? [])];
    if (!source || functionIds.length === 0) return undefined;
    const find = (fromNs: number, fromId: number) =>
      engines.timeline.call([source], "findZone", { functionIds, fromNs, fromId, backwards });
    const { kind, id = 0, detail } = state.selection.value ?? {};
    const edgeNs = Math.round(state.view.value[backwards ? "toNs" : "fromNs"]);
    const next = await (kind === "zone" && detail ? find(detail.ts, id) : find(edgeNs, 0));
    return next || find(backwards ? Number.MAX_SAFE_INTEGER : -1, 0);
  });
}
