// Draws instants and counters.
import { formatNumber, formatValueRange } from "../model/format";
import { KINDS } from "../model/kinds";
import type { Scale } from "../model/viewport";
import { palette } from "../ui/theme";
import type { Band } from "./scene";
import type { TileStore } from "./tile-store";
import { COUNT, END_TS, forEachSpan, HIGH, ID, LABEL, LAST, LOW, TS } from "./tiles";

export const MARK_PX = 4;
const LEAST_TEXT_PX = 40;

export function drawMarks(
  context: CanvasRenderingContext2D,
  band: Band,
  scale: Scale,
  store: TileStore,
): void {
  const { kind } = band.track;
  const marks: { x: number; id: number; label: number; count: number }[] = [];
  forEachSpan(band.patches, (spans, at) => {
    const x = scale.timeToPixel(spans[at + TS]);
    marks.push({ x, id: spans[at + ID], label: spans[at + LABEL], count: spans[at + COUNT] });
  });
  marks.sort((a, b) => a.x - b.x);
  const y = band.y + band.lanePx / 2;
  const letterPx = context.measureText("n").width;
  marks.forEach(({ x, id, label, count }, i) => {
    const roomPx = (marks[i + 1]?.x ?? scale.widthPx) - x - 3 * MARK_PX;
    context.fillStyle = palette.value[KINDS[kind].colors[label] ?? "faint"];
    if (roomPx < -MARK_PX) return context.fillRect(x - 1, y - MARK_PX, 2, 2 * MARK_PX);
    context.beginPath();
    context.moveTo(x, y - MARK_PX - 1);
    context.lineTo(x + MARK_PX, y);
    context.lineTo(x, y + MARK_PX + 1);
    context.lineTo(x - MARK_PX, y);
    context.fill();
    const text = store.textOf(kind, id);
    if (!text || roomPx < LEAST_TEXT_PX) return;
    const whole = count > 1 ? `${text} (+${formatNumber(count - 1)})` : text;
    const room = Math.floor(roomPx / letterPx);
    context.fillStyle = palette.value.text;
    context.fillText(
      whole.length <= room ? whole : `${whole.slice(0, room - 1)}…`,
      x + 2 * MARK_PX,
      y,
      roomPx,
    );
  });
}

export function drawPlot(context: CanvasRenderingContext2D, band: Band, scale: Scale): void {
  let [low, high] = [Infinity, -Infinity];
  forEachSpan(band.patches, (spans, at) => {
    if (Number.isFinite(spans[at + LOW])) low = Math.min(low, spans[at + LOW]);
    if (Number.isFinite(spans[at + HIGH])) high = Math.max(high, spans[at + HIGH]);
  });
  if (low > high) return;
  const bottom = band.y + band.lanePx;
  const yOf = (value: number) =>
    bottom -
    4 -
    (band.lanePx - 6) * (high > low ? Math.min(Math.max((value - low) / (high - low), 0), 1) : 0.5);
  const [area, line] = [new Path2D(), new Path2D()];
  let before = NaN;
  forEachSpan(band.patches, (spans, at, patch) => {
    const from = Math.floor(scale.timeToPixel(Math.max(spans[at + TS], patch.fromNs)));
    const widthPx = Math.floor(scale.timeToPixel(Math.min(spans[at + END_TS], patch.toNs))) - from;
    const last = yOf(spans[at + LAST]);
    // The step from the value before, and all that was merged into this one.
    const reached = [yOf(spans[at + HIGH]), yOf(spans[at + LOW]), before].filter(Number.isFinite);
    line.rect(from, Math.min(...reached), 1.5, Math.max(...reached) - Math.min(...reached) + 1.5);
    before = spans[at + END_TS] < patch.toNs ? last : NaN;
    line.rect(from, last, widthPx, 1.5);
    area.rect(from, last, widthPx, bottom - last);
  });
  context.fillStyle = `${palette.value.accent}33`;
  context.fill(area);
  context.fillStyle = palette.value.accent;
  context.fill(line);
  if (band.lanePx < 30) return;
  const range = formatValueRange(low, high);
  context.fillStyle = `${palette.value.back}cc`;
  context.fillRect(2, band.y, context.measureText(range).width + 6, 14);
  context.fillStyle = palette.value.text;
  context.fillText(range, 5, band.y + 7);
}
