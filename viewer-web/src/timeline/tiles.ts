// Stretches of a track that have been read, and which of them to draw.
import type { SpanRequest } from "../engine/protocol";
import { type TimeRange, widthOf } from "../model/viewport";

/** Where each field of `core::Span` is among a span's numbers. */
export const [TS, END_TS, PEAK_DUR, ID, LABEL, LANE, COUNT, LOW, HIGH, LAST, STRIDE] =
  Array(11).keys();

export interface Tile extends SpanRequest {
  spans: Float64Array;
}

/** Read beyond each side of the view, so that panning finds it ready. */
const MARGIN = 0.35;
const LANE_BLOCK = 32;

export function widen(want: SpanRequest): SpanRequest {
  const marginNs = MARGIN * widthOf(want);
  return {
    ...want,
    fromNs: Math.floor(want.fromNs - marginNs),
    toNs: Math.ceil(want.toNs + marginNs),
    firstLane: LANE_BLOCK * Math.floor(want.firstLane / LANE_BLOCK),
    lastLane: LANE_BLOCK * Math.floor(want.lastLane / LANE_BLOCK + 1) - 1,
  };
}

const hasLanes = (tile: SpanRequest, want: SpanRequest) =>
  tile.firstLane <= want.firstLane && tile.lastLane >= want.lastLane;

export function satisfies(tile: SpanRequest, want: SpanRequest): boolean {
  return (
    tile.shift <= want.shift &&
    tile.fromNs <= want.fromNs &&
    tile.toNs >= want.toNs &&
    hasLanes(tile, want)
  );
}

export type Patch = TimeRange & { tile: Tile };

/** The best tile for each part of the view that any has. */
export function cover(tiles: Tile[], want: SpanRequest): Patch[] {
  const fault = (tile: Tile) =>
    (hasLanes(tile, want) ? 0 : 100) +
    Math.max(tile.shift - want.shift, 0) +
    (satisfies(tile, want) ? 0 : 0.5);
  const patches: Patch[] = [];
  let gaps: TimeRange[] = [want];
  for (const tile of [...tiles].sort((a, b) => fault(a) - fault(b))) {
    gaps = gaps.flatMap((gap) => {
      const [fromNs, toNs] = [Math.max(gap.fromNs, tile.fromNs), Math.min(gap.toNs, tile.toNs)];
      if (fromNs >= toNs) return [gap];
      patches.push({ tile, fromNs, toNs });
      const sides = [
        { fromNs: gap.fromNs, toNs: fromNs },
        { fromNs: toNs, toNs: gap.toNs },
      ];
      return sides.filter((side) => widthOf(side) > 0);
    });
  }
  return patches;
}

export function forEachSpan(
  patches: Patch[],
  visit: (spans: Float64Array, at: number, patch: Patch) => void,
): void {
  for (const patch of patches) {
    const { spans } = patch.tile;
    for (let at = 0; at < spans.length && spans[at + TS] <= patch.toNs; at += STRIDE) {
      if (spans[at + END_TS] >= patch.fromNs) visit(spans, at, patch);
    }
  }
}

/** Of the spans in a stretch of time, the one with the longest item. */
export function longestIn(
  patches: Patch[],
  range: TimeRange,
  lane?: number,
  endField = END_TS,
): Float64Array | undefined {
  let best: Float64Array | undefined;
  forEachSpan(patches, (spans, at) => {
    if (spans[at + TS] > range.toNs || spans[at + endField] < range.fromNs) return;
    if (lane !== undefined && spans[at + LANE] !== lane) return;
    if (!best || spans[at + PEAK_DUR] > best[PEAK_DUR]) best = spans.subarray(at, at + STRIDE);
  });
  return best;
}
