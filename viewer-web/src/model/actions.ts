import { batch } from "@preact/signals";
import { type Item, select } from "./capture";
import { KINDS } from "./kinds";
import { USUAL_LANES } from "./layout";
import * as state from "./state";
import { clampRange, panRange, type TimeRange, widthOf, zoomRange } from "./viewport";

export function report(error: unknown): void {
  state.notice.value = (error as Error).message;
}

export function setView(range: TimeRange): void {
  state.view.value = clampRange(range, state.capture.value?.facts.dur ?? 0);
}

export function showAll(): void {
  setView({ fromNs: 0, toNs: Infinity });
  state.stripView.value = undefined;
}

export const pinnedHeight = (): number =>
  Math.min(state.layout.value.pinned.height, Math.floor(state.timelineHeight.value * 0.6));

export function scrollTo(y: number): void {
  const most = state.layout.value.rest.height + pinnedHeight() - state.timelineHeight.value;
  state.scrollY.value = Math.round(Math.max(Math.min(y, most), 0));
}

/** Brings a lane of a thread's zones into sight. */
function scrollToLane(threadId: number, lane: number): void {
  const key = `t${threadId}`;
  if (lane >= USUAL_LANES && !state.arrangement.value.deepened.includes(key))
    toggleGroup("deepened", key);
  const row = state.layout.value.rest.rows.find(({ group }) => group.key === key);
  const zones = row?.tracks.at(-1);
  if (!row || !zones) return;
  const y = zones.y + Math.min(lane, zones.lanes - 1) * zones.lanePx;
  const height = state.timelineHeight.value - pinnedHeight();
  if (y >= state.scrollY.value && y + zones.lanePx <= state.scrollY.value + height) return;
  scrollTo(Math.max(row.y, y - height / 2));
}

export function zoomToSelection(): void {
  const { detail } = state.selection.value ?? {};
  const endNs = state.capture.value?.facts.dur ?? 0;
  const target = detail && {
    fromNs: detail.ts,
    toNs: detail.dur === null ? endNs : detail.ts + detail.dur,
  };
  if (!target) return setView(state.range.value ?? state.view.value);
  const halfNs = widthOf(state.view.value) / 2;
  setView(
    widthOf(target) > 0
      ? zoomRange(target, 1.3, 0.5)
      : { fromNs: target.fromNs - halfNs, toNs: target.fromNs + halfNs },
  );
  const strip = state.stripView.value;
  if (strip && (target.toNs < strip.fromNs || target.fromNs > strip.toNs)) {
    state.stripView.value = panRange(strip, (target.fromNs - strip.fromNs) / widthOf(strip) - 0.5);
  }
  if (detail.thread_id) scrollToLane(detail.thread_id, Number(detail.depth ?? 0));
}

export async function selectItem(item: Item): Promise<void> {
  const capture = state.capture.value;
  if (!capture) return;
  state.isFollowing.value = false;
  const detail = await capture.detailOf(item);
  if (capture !== state.capture.value) return;
  if (!detail) throw new Error(`${capture.source.title} has no ${item.kind} ${item.id}`);
  const [fromNs, toNs] = [detail.ts, detail.ts + (detail.dur ?? 0)];
  batch(() => {
    state.selection.value = { kind: item.kind, id: item.id, detail };
    state.flowSteps.value = [];
    if (item.kind === "zone") state.focus.value = detail.title;
    // The tables must not go on covering a time that the selection has left.
    for (const part of [state.frame, state.range]) {
      if (part.value && (part.value.toNs < fromNs || part.value.fromNs > toNs))
        part.value = undefined;
    }
    if (item.kind !== "frame") return;
    state.frame.value = { id: item.id, threadId: detail.thread_id ?? 0, fromNs, toNs };
    state.range.value = undefined;
  });
  const { arrowsSql } = KINDS[item.kind];
  if (arrowsSql) state.flowSteps.value = await select(capture.source, arrowsSql, [item.id]);
}

export async function goTo(item: Item): Promise<void> {
  await selectItem(item);
  zoomToSelection();
}

export function selectRange(range: TimeRange): void {
  batch(() => {
    clearSelection();
    state.isFollowing.value = false;
    state.range.value = range;
  });
}

export function clearSelection(): void {
  batch(() => {
    state.selection.value = state.frame.value = state.range.value = undefined;
    state.flowSteps.value = [];
  });
}

export function showHistogram(name: string): void {
  batch(() => {
    state.focus.value = name;
    state.tab.value = "histogram";
  });
}

export function toggleGroup(list: "collapsed" | "deepened" | "pinned", key: string): void {
  const { value } = state.arrangement;
  const without = value[list].filter((each) => each !== key);
  state.arrangement.value = {
    ...value,
    [list]: without.length < value[list].length ? without : [...without, key],
  };
}

export function moveGroup(key: string, onto: string): void {
  const { value } = state.arrangement;
  state.arrangement.value = { ...value, moves: [...value.moves, [key, onto]] };
}
