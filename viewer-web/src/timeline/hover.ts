import type { Item } from "../model/capture";
import { formatNumber, formatTime, formatValue } from "../model/format";
import { KINDS } from "../model/kinds";
import * as state from "../model/state";
import type { Scale } from "../model/viewport";
import { hideTooltip, tooltip } from "../ui/Tooltip";
import { MARK_PX } from "./marks";
import type { Band } from "./scene";
import { currentStore } from "./tile-store";
import { COUNT, HIGH, ID, LABEL, LAST, longestIn, LOW, PEAK_DUR, TS } from "./tiles";

export type Hit = Item & { span: Float64Array; trackName: string | null };

export function hitAt(bands: Band[], scale: Scale, x: number, y: number): Hit | undefined {
  for (const { track, y: top, lanePx, firstLane, lastLane, patches } of bands) {
    const lane = Math.floor((y - top) / lanePx);
    if (lane < firstLane || lane > lastLane) continue;
    const within = (px: number) =>
      longestIn(
        patches,
        { fromNs: scale.pixelToTime(x - px), toNs: scale.pixelToTime(x + px) },
        lane,
      );
    const span = within(0) ?? within(MARK_PX);
    return span && { kind: track.kind, id: span[ID], span, trackName: track.name };
  }
}

function describe({ kind, span }: Hit): string[] {
  const { shape } = KINDS[kind];
  const [count, dur] = [span[COUNT], currentStore().durationOf(kind, span[ID], span[PEAK_DUR])];
  const start = `at ${formatTime(span[TS], 1000)}`;
  if (count === 1)
    return [{ bar: [dur], mark: [], plot: [formatValue(span[LAST])] }[shape], start].flat();
  const many = formatNumber(count);
  const values = `${formatValue(span[LOW])} to ${formatValue(span[HIGH])}, in ${many} values`;
  return [
    { bar: `${dur}, the longest of ${many} here`, mark: `one of ${many} here`, plot: values }[
      shape
    ],
    start,
  ];
}

export function showHit(hit: Hit | undefined, { clientX: x, clientY: y }: MouseEvent): void {
  const capture = state.capture.value;
  if (!hit || !capture) return hideTooltip();
  const store = currentStore();
  const title =
    hit.kind === "zone"
      ? store.functions.get(hit.span[LABEL])?.name
      : store.textOf(hit.kind, hit.id);
  const shown = {
    x,
    y,
    title: title ?? hit.trackName ?? KINDS[hit.kind].title,
    lines: describe(hit),
  };
  tooltip.value = shown;
  if (title ?? hit.trackName) return;
  capture.detailOf(hit).then((detail) => {
    if (detail && tooltip.value === shown) tooltip.value = { ...shown, title: detail.title };
  }, hideTooltip);
}
