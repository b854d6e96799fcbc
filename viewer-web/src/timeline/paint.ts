// Draws the timeline's tracks, and what is selected on them.
import { KINDS } from "../model/kinds";
import * as state from "../model/state";
import type { Scale, TimeRange } from "../model/viewport";
import { palette } from "../ui/theme";
import { drawBars } from "./bars";
import { drawMarks, drawPlot } from "./marks";
import { forEachTick } from "./ruler";
import { type Band, bandsOf, type Pane, panes } from "./scene";
import type { TileStore } from "./tile-store";
import { forEachSpan, ID, LANE } from "./tiles";

type Context = CanvasRenderingContext2D;

export function fillRange(
  context: Context,
  scale: Scale,
  range: TimeRange,
  y: number,
  height: number,
): void {
  const from = Math.max(scale.timeToPixel(range.fromNs), -1);
  const to = Math.min(scale.timeToPixel(range.toNs), scale.widthPx + 1);
  if (to >= from) context.fillRect(from, y, Math.max(to - from, 1), height);
}

function drawBackground(context: Context, scale: Scale, pane: Pane): void {
  const height = pane.bottom - pane.top;
  context.fillStyle = palette.value.grid;
  forEachTick(scale, (x) => context.fillRect(x, pane.top, 1, height));
  context.fillStyle = `${palette.value.accent}14`;
  if (state.frame.value) fillRange(context, scale, state.frame.value, pane.top, height);
  for (const { group, y, height: rowHeight } of pane.rows) {
    context.fillStyle = palette.value.panel;
    if (group.children) context.fillRect(0, y + pane.offset, scale.widthPx, rowHeight);
    context.fillStyle = palette.value.line;
    context.fillRect(0, y + pane.offset + rowHeight - 1, scale.widthPx, 1);
  }
}

function outlineSelection(context: Context, scale: Scale, bands: Band[]): void {
  const { kind, id, detail } = state.selection.value ?? {};
  for (const band of bands) {
    if (!detail || band.track.kind !== kind) continue;
    const isOwnThread = kind === "zone" && band.track.threadId === detail.thread_id;
    let lane = isOwnThread ? Number(detail.depth) : -1;
    if (kind !== "zone") {
      forEachSpan(band.patches, (spans, at) => spans[at + ID] === id && (lane = spans[at + LANE]));
    }
    if (lane < band.firstLane || lane > band.lastLane) continue;
    const from = Math.max(scale.timeToPixel(detail.ts), -4);
    const to = Math.min(scale.timeToPixel(detail.ts + (detail.dur ?? Infinity)), scale.widthPx + 4);
    const padding = to - from < 4 ? 5 : 0;
    context.strokeStyle = palette.value.text;
    context.lineWidth = 2;
    if (to < from) continue;
    context.strokeRect(
      from - padding,
      band.y + lane * band.lanePx,
      to - from + 2 * padding,
      band.lanePx - 1,
    );
  }
}

function drawFlow(context: Context, scale: Scale): void {
  if (state.flowSteps.value.length === 0) return;
  const { pinned, rest } = state.layout.value;
  const kind = state.selection.value?.kind.replace("core", "thread_state");
  const yOfThread = new Map<number | null, number>();
  [pinned, rest].forEach((section, i) => {
    for (const row of section.rows) {
      const flows = row.tracks.find(({ track }) => track.kind === kind) ?? row.tracks[0];
      if (flows)
        yOfThread.set(flows.track.threadId, flows.y + flows.lanePx / 2 + panes.value[i].offset);
    }
  });
  const points = state.flowSteps.value.flatMap(({ threadId, ts }) => {
    const y = yOfThread.get(threadId);
    return y === undefined ? [] : [{ x: Math.min(Math.max(scale.timeToPixel(ts), -1e5), 1e5), y }];
  });
  context.strokeStyle = context.fillStyle = palette.value.text;
  context.lineWidth = 1.5;
  points.slice(1).forEach((to, i) => {
    const from = points[i];
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.bezierCurveTo(from.x + 40, from.y, to.x - 50, to.y, to.x - 8, to.y);
    context.stroke();
    context.beginPath();
    context.moveTo(to.x - 3, to.y);
    context.lineTo(to.x - 11, to.y - 4);
    context.lineTo(to.x - 11, to.y + 4);
    context.fill();
  });
}

/** Each pane's bands with their spans, and whether that is all the detail there is to see. */
export function readBands(store: TileStore, scale: Scale): { byPane: Band[][]; isExact: boolean } {
  const read = { byPane: panes.value.map(bandsOf), isExact: true };
  for (const band of read.byPane.flat()) {
    const { track, firstLane, lastLane } = band;
    const want = { ...scale.range, trackId: track.id, firstLane, lastLane, shift: scale.shift };
    const { patches, isExact } = store.read(track, want, "timeline");
    band.patches = patches;
    read.isExact &&= isExact;
  }
  return read;
}

export function paintTimeline(
  context: Context,
  scale: Scale,
  store: TileStore,
  byPane: Band[][],
): void {
  panes.value.forEach((pane, i) => {
    const bands = byPane[i];
    context.save();
    context.beginPath();
    context.rect(0, pane.top, scale.widthPx, pane.bottom - pane.top);
    context.clip();
    drawBackground(context, scale, pane);
    const shaped = (shape: string) =>
      bands.filter(({ track }) => KINDS[track.kind].shape === shape);
    drawBars(context, shaped("bar"), scale, store);
    for (const band of shaped("mark")) drawMarks(context, band, scale, store);
    for (const band of shaped("plot")) drawPlot(context, band, scale);
    outlineSelection(context, scale, bands);
    context.restore();
  });
  drawFlow(context, scale);
}
