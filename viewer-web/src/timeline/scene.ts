// What is in sight, in pixels of the timeline's canvas.
import { computed, signal } from "@preact/signals";
import { pinnedHeight } from "../model/actions";
import { type GroupRow, rowsBetween, type Section, type Track } from "../model/layout";
import * as state from "../model/state";
import { Scale } from "../model/viewport";
import type { Patch } from "./tiles";

/** The pinned rows or the others. `offset` turns a row's `y` into the canvas's. */
export interface Pane {
  top: number;
  bottom: number;
  offset: number;
  rows: GroupRow[];
}

/** The lanes of a track that are in sight. `y` is that of lane 0. */
export interface Band {
  track: Track;
  y: number;
  lanePx: number;
  firstLane: number;
  lastLane: number;
  patches: Patch[];
}

export const timelineWidth = signal(0);
export const scale = computed(() => new Scale(state.view.value, timelineWidth.value));

export const panes = computed<Pane[]>(() => {
  const pane = (section: Section, top: number, bottom: number, scrollY: number) => ({
    top,
    bottom,
    offset: top - scrollY,
    rows: rowsBetween(section, scrollY, scrollY + bottom - top),
  });
  const { pinned, rest } = state.layout.value;
  return [
    pane(pinned, 0, pinnedHeight(), 0),
    pane(rest, pinnedHeight(), state.timelineHeight.value, state.scrollY.value),
  ];
});

export function bandsOf({ top, bottom, offset, rows }: Pane): Band[] {
  return rows
    .flatMap((row) => row.tracks)
    .map(({ track, y, lanes, lanePx }) => ({
      track,
      y: y + offset,
      lanePx,
      firstLane: Math.max(Math.floor((top - y - offset) / lanePx), 0),
      lastLane: Math.min(Math.ceil((bottom - y - offset) / lanePx), lanes) - 1,
      patches: [],
    }))
    .filter((band) => band.firstLane <= band.lastLane);
}
