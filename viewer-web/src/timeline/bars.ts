// Draws zones and other bars. Tens of thousands of rectangles are too slow for a canvas, so each
// lane is written as one row of pixels and stretched.
import { KINDS } from "../model/kinds";
import * as state from "../model/state";
import { briefName, shortName } from "../model/format";
import type { Scale } from "../model/viewport";
import { colorOfNumber, fromCss, palette } from "../ui/theme";
import type { Band } from "./scene";
import type { TileStore } from "./tile-store";
import { COUNT, END_TS, forEachSpan, ID, LABEL, LANE, PEAK_DUR, TS } from "./tiles";

const LEAST_TEXT_PX = 24;
const TEXT_INSET_PX = 4;
const [OPAQUE, MERGED, DIMMED] = [255, 205, 45];

interface Caption {
  text: string;
  duration: string;
  x: number;
  y: number;
  widthPx: number;
  color: number;
  isDimmed: boolean;
}

const strips = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
let image = new ImageData(1, 1);

const toPixel = (rgb: number, alpha: number) =>
  (alpha << 24) | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);

function blankPixels(width: number, height: number): Uint32Array {
  if (image.width !== width || image.height < height) {
    image = new ImageData(width, height + 16);
    Object.assign(strips.canvas, { width, height: image.height });
  }
  return new Uint32Array(image.data.buffer, 0, width * height).fill(0);
}

/** The font is monospaced, which spares measuring each name. */
function drawCaptions(context: CanvasRenderingContext2D, captions: Caption[]): void {
  const letterPx = context.measureText("n").width;
  for (const { text, duration, x, y, widthPx, color, isDimmed } of captions) {
    const room = Math.floor((widthPx - 2 * TEXT_INSET_PX) / letterPx);
    const brief = briefName(text, room);
    const timed = `${brief}  ${duration}`;
    const short = brief.length <= room ? brief : shortName(text).replace(/^Frame (?=\d+$)/, "");
    const shown =
      timed.length <= room ? timed : short.length <= room ? short : `${short.slice(0, room - 1)}…`;
    const brightness = 3 * (color >> 16) + 6 * ((color >> 8) & 0xff) + (color & 0xff);
    context.fillStyle = isDimmed
      ? palette.value.faint
      : brightness > 1200
        ? palette.value.ink
        : "#ffffff";
    context.fillText(shown, x + TEXT_INSET_PX, y, widthPx - TEXT_INSET_PX);
  }
}

export function drawBars(
  context: CanvasRenderingContext2D,
  bands: Band[],
  scale: Scale,
  store: TileStore,
): void {
  const { width } = context.canvas;
  const ratio = width / scale.widthPx;
  const rowCount = bands.reduce((sum, band) => sum + band.lastLane - band.firstLane + 1, 0);
  if (rowCount === 0) return;
  const pixels = blankPixels(width, rowCount);
  const captions: Caption[] = [];
  const matches = state.matches.value;
  const [budgetNs, overBudget] = [state.budgetNs.value, fromCss(palette.value.bad)];
  const [fromNs, perNs] = [scale.range.fromNs, scale.pixelsPerNs * ratio];
  let firstRow = 0;
  for (const { track, y, lanePx, firstLane, lastLane, patches } of bands) {
    const colors = KINDS[track.kind].colors.map((name) => fromCss(palette.value[name]));
    const [isZone, isFrame] = [track.kind === "zone", track.kind === "frame"];
    // Overlapping events may share the last lane, where the earlier one stays on top.
    const covered = { patch: patches[0], toNs: -Infinity };
    forEachSpan(patches, (spans, at, patch) => {
      const lane = spans[at + LANE];
      if (lane < firstLane || lane > lastLane) return;
      const label = spans[at + LABEL];
      const look = isZone ? store.functions.get(label) : undefined;
      const isLate = isFrame && spans[at + PEAK_DUR] > budgetNs;
      const color = isLate
        ? overBudget
        : (look?.color ?? colors[label] ?? (isZone ? 0x999999 : colorOfNumber(label)));
      const isMerged = spans[at + COUNT] > 1;
      const isDimmed = isZone && matches !== undefined && !matches.has(label);
      let startNs = Math.max(spans[at + TS], patch.fromNs);
      const endNs = Math.min(spans[at + END_TS], patch.toNs);
      if (!isZone && lane === track.lanes - 1) {
        if (covered.patch !== patch) Object.assign(covered, { patch, toNs: -Infinity });
        if (endNs < covered.toNs) return;
        startNs = Math.max(startNs, covered.toNs);
        if (!isMerged) covered.toNs = endNs;
      }
      const from = Math.min(Math.floor((startNs - fromNs) * perNs), width - 1);
      const to = Math.min(Math.floor((endNs - fromNs) * perNs), width);
      // A gap sets neighbours apart, where there is room for one.
      const end =
        to - from > 3 * ratio && spans[at + END_TS] <= patch.toNs ? to - 1 : Math.max(to, from + 1);
      const row = (firstRow + lane - firstLane) * width;
      const pixel = toPixel(color, isDimmed ? DIMMED : isMerged ? MERGED : OPAQUE);
      for (let x = from; x < end; x++) pixels[row + x] = pixel;

      if (isMerged || to - from < LEAST_TEXT_PX * ratio) return;
      const text = look?.name ?? store.textOf(track.kind, spans[at + ID]) ?? track.name;
      const place = { x: from / ratio, y: y + (lane + 0.5) * lanePx, widthPx: (to - from) / ratio };
      const duration = store.durationOf(track.kind, spans[at + ID], spans[at + PEAK_DUR]);
      if (text) captions.push({ text, duration, ...place, color, isDimmed });
    });
    firstRow += lastLane - firstLane + 1;
  }

  strips.putImageData(image, 0, 0, 0, 0, width, rowCount);
  context.imageSmoothingEnabled = false;
  let row = 0;
  for (const { y, lanePx, firstLane, lastLane } of bands) {
    for (let lane = firstLane; lane <= lastLane; lane++) {
      context.drawImage(
        strips.canvas,
        0,
        row++,
        width,
        1,
        0,
        y + lane * lanePx,
        scale.widthPx,
        lanePx - 1,
      );
    }
  }
  drawCaptions(context, captions);
}
