// Every frame's time, over the whole capture. A pixel shows the slowest of its frames.
import { computed, signal } from "@preact/signals";
import { goTo, report, setView } from "../model/actions";
import { formatCount, formatDuration, parseDuration } from "../model/format";
import * as state from "../model/state";
import { clampRange, panRange, Scale, widthOf, zoomRange } from "../model/viewport";
import { Canvas } from "../ui/Canvas";
import { trackDrag, wheelPixels, zoomFactor } from "../ui/drag";
import { palette } from "../ui/theme";
import { hideTooltip } from "../ui/Tooltip";
import { type Hit, showHit } from "./hover";
import { fillRange } from "./paint";
import { currentStore } from "./tile-store";
import {
  COUNT,
  END_TS,
  forEachSpan,
  ID,
  LABEL,
  longestIn,
  type Patch,
  PEAK_DUR,
  TS,
} from "./tiles";

/** A click finds a spike that is this near. */
const REACH_PX = 4;

const stripWidth = signal(0);
const figures = computed(() => {
  const { value } = state.percentiles;
  return value && "p50" in value ? value : undefined;
});
const scale = computed(() => {
  const range = state.stripView.value ?? { fromNs: 0, toNs: Infinity };
  return new Scale(clampRange(range, state.capture.value?.facts.dur ?? 0), stripWidth.value);
});
let drawn: Patch[] = [];

const frameTrack = computed(() => state.capture.value?.tracks.find(({ kind }) => kind === "frame"));

/** Frames that overlap would hide each other, so each is a line at its start. */
const endField = () => ((frameTrack.value?.lanes ?? 0) > 1 ? TS : END_TS);

function readFrames(): { patches: Patch[]; isExact: boolean } {
  const store = currentStore();
  const track = frameTrack.value;
  if (!track) return { patches: [], isExact: true };
  const { range, shift } = scale.value;
  return store.read(
    track,
    { ...range, shift, trackId: track.id, firstLane: 0, lastLane: track.lanes - 1 },
    "strip",
  );
}

function isReady(): boolean {
  const { patches, isExact } = readFrames();
  return isExact || patches.length > 0;
}

function paint(context: CanvasRenderingContext2D, width: number, height: number): boolean {
  const end = endField();
  const { patches, isExact } = readFrames();
  drawn = patches;
  const colors = palette.value;
  const [budgetNs, p99] = [state.budgetNs.value, figures.value?.p99 ?? Infinity];
  let topNs = longestIn(patches, scale.value.range)?.[PEAK_DUR] || 1;
  if (budgetNs < 2 * topNs) topNs = Math.max(topNs, budgetNs);
  // By the square root, so that one huge spike does not flatten all the rest.
  const yOf = (dur: number) => Math.round(height - (height - 5) * Math.sqrt(dur / topNs));

  const bars = { faint: new Path2D(), frame: new Path2D(), warn: new Path2D(), bad: new Path2D() };
  forEachSpan(patches, (spans, at) => {
    const dur = spans[at + PEAK_DUR];
    const color = spans[at + LABEL]
      ? "faint"
      : dur > budgetNs
        ? "bad"
        : dur > p99
          ? "warn"
          : "frame";
    const from = Math.max(Math.floor(scale.value.timeToPixel(spans[at + TS])), -1);
    const widthPx =
      Math.min(Math.round(scale.value.timeToPixel(spans[at + end])), width + 1) - from;
    const gapPx = widthPx > 3 && spans[at + COUNT] === 1 ? 1 : 0;
    const top = Math.min(yOf(dur), height - 1);
    bars[color].rect(from, top, Math.max(widthPx - gapPx, color === "frame" ? 1 : 2), height - top);
  });
  for (const color of ["faint", "frame", "warn", "bad"] as const) {
    context.fillStyle = colors[color];
    context.fill(bars[color]);
  }
  for (const [dur, color] of [
    [figures.value?.p50, colors.good],
    [p99, colors.warn],
    [budgetNs, colors.bad],
  ] as const) {
    context.fillStyle = color;
    if (dur !== undefined && dur <= topNs) context.fillRect(0, yOf(dur), width, 1);
  }
  context.fillStyle = colors.text;
  const frame = state.frame.value;
  if (frame) {
    const toNs = end === TS ? frame.fromNs : frame.toNs;
    fillRange(context, scale.value, { ...frame, toNs }, height - 10, 10);
  }
  return isExact;
}

function hitOf({ offsetX: x }: MouseEvent): Hit | undefined {
  const [fromNs, toNs] = [x - REACH_PX, x + REACH_PX].map((edge) => scale.value.pixelToTime(edge));
  const span = longestIn(drawn, { fromNs, toNs }, undefined, endField());
  return span && { kind: "frame", id: span[ID], span, trackName: null };
}

function onPointerDown(press: PointerEvent): void {
  const [hit, start, x] = [hitOf(press), scale.value, press.offsetX];
  trackDrag(press, {
    onDrag: (dx) => {
      state.isFollowing.value = false;
      setView({
        fromNs: start.pixelToTime(x + Math.min(dx, 0)),
        toNs: start.pixelToTime(x + Math.max(dx, 0)),
      });
    },
    onClick: () => {
      if (!hit) return;
      goTo(hit).catch(report);
      state.tab.value = "why";
    },
  });
}

function onWheel(event: WheelEvent): void {
  event.preventDefault();
  const [dx, dy] = wheelPixels(event);
  const { range, widthPx } = scale.value;
  state.stripView.value =
    Math.abs(dx) > Math.abs(dy)
      ? panRange(range, dx / widthPx)
      : zoomRange(range, zoomFactor(dy), event.offsetX / widthPx);
  if (widthOf(state.stripView.value) >= (state.capture.value?.facts.dur ?? 0))
    state.stripView.value = undefined;
}

function setBudget(input: HTMLInputElement): void {
  const budgetNs = parseDuration(input.value);
  input.setCustomValidity(budgetNs ? "" : "Give a time such as 16.6 ms or 250 us.");
  if (input.reportValidity() && budgetNs) state.budgetNs.value = budgetNs;
}

/** An element, so that the strip need not be drawn again while the view moves. */
function ViewMark() {
  const { fromNs, toNs } = state.view.value;
  const [left, right] = [fromNs, toNs].map((ns) =>
    Math.min(Math.max(scale.value.timeToPixel(ns), 0), stripWidth.value),
  );
  const isAll = right - left > stripWidth.value - 1;
  return isAll ? null : <div class="view-mark" style={{ left, width: right - left }} />;
}

export function FrameStrip() {
  const frames = state.capture.value?.facts.frames;
  const why = state.percentiles.value;
  if (!frames)
    return <div class="no-frames">No frames{why && "whyNone" in why && `: ${why.whyNone}`}</div>;
  return (
    <div class="frame-strip">
      <dl>
        <dt class="count">{formatCount(frames, "frame")}</dt>
        <dt class="bad">Budget</dt>
        <dd>
          <input
            aria-label="Budget"
            key={state.budgetNs.value}
            defaultValue={formatDuration(state.budgetNs.value)}
            onChange={(event) => setBudget(event.currentTarget)}
          />
        </dd>
        <dt class="warn">P99</dt>
        <dd aria-label="P99">{figures.value && formatDuration(figures.value.p99)}</dd>
        <dt class="good">P50</dt>
        <dd aria-label="P50">{figures.value && formatDuration(figures.value.p50)}</dd>
      </dl>
      <div>
        <Canvas
          aria-label="Frame times"
          paint={paint}
          isReady={isReady}
          widthPx={stripWidth}
          onWheel={onWheel}
          onPointerDown={onPointerDown}
          onPointerMove={(event) => showHit(event.buttons === 0 ? hitOf(event) : undefined, event)}
          onPointerLeave={hideTooltip}
        />
        <ViewMark />
      </div>
    </div>
  );
}
