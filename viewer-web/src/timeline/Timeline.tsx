import { signal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import * as actions from "../model/actions";
import { formatDuration, formatTime } from "../model/format";
import * as state from "../model/state";
import { panRange, type TimeRange, widthOf, zoomRange } from "../model/viewport";
import { Canvas } from "../ui/Canvas";
import { trackDrag, wheelPixels, zoomFactor } from "../ui/drag";
import { palette } from "../ui/theme";
import { hideTooltip } from "../ui/Tooltip";
import { hitAt, showHit } from "./hover";
import { fillRange, paintTimeline, readBands } from "./paint";
import { paintRuler, rulerOriginNs } from "./ruler";
import { type Band, scale, timelineWidth } from "./scene";
import { currentStore, type TileStore } from "./tile-store";
import { TrackNames } from "./TrackNames";

/** Where across the view the pointer was last, from 0 to 1. */
export const pointerShare = signal(0.5);

const draggedRange = signal<TimeRange>();
let drawnStore: TileStore | undefined;
let drawnBands: Band[] = [];

const hitOf = (event: MouseEvent) => hitAt(drawnBands, scale.value, event.offsetX, event.offsetY);

function shadeRange(context: CanvasRenderingContext2D, height: number): TimeRange | undefined {
  const range = draggedRange.value ?? state.range.value;
  if (!range) return undefined;
  context.fillStyle = `${palette.value.accent}2b`;
  fillRange(context, scale.value, range, 0, height);
  context.fillStyle = palette.value.accent;
  for (const ns of [range.fromNs, range.toNs])
    fillRange(context, scale.value, { fromNs: ns, toNs: ns }, 0, height);
  return range;
}

/** A live view would flicker if it showed each new version before its spans came. */
function isReady(): boolean {
  const store = currentStore();
  return store === drawnStore || !state.config.live || readBands(store, scale.value).isExact;
}

function drawTracks(context: CanvasRenderingContext2D, _width: number, height: number): boolean {
  const store = (drawnStore = currentStore());
  const { byPane, isExact } = readBands(store, scale.value);
  paintTimeline(context, scale.value, store, byPane);
  drawnBands = byPane.flat();
  shadeRange(context, height);
  return isExact;
}

function drawRuler(context: CanvasRenderingContext2D, _width: number, height: number): boolean {
  paintRuler(context, scale.value, height);
  const range = shadeRange(context, height);
  if (!range) return true;
  const text = formatDuration(widthOf(range));
  const widthPx = context.measureText(text).width + 12;
  const x = scale.value.timeToPixel((range.fromNs + range.toNs) / 2) - widthPx / 2;
  context.fillRect(x, 3, widthPx, height - 6);
  context.fillStyle = palette.value.back;
  context.fillText(text, x + 6, height / 2);
  return true;
}

function dragRange(press: PointerEvent): void {
  const [start, startX] = [scale.value, press.offsetX];
  const timeAt = (x: number) =>
    Math.round(start.pixelToTime(Math.min(Math.max(x, 0), start.widthPx)));
  trackDrag(press, {
    onDrag: (dx) => {
      state.isFollowing.value = false;
      const [fromNs, toNs] = [timeAt(startX), timeAt(startX + dx)].sort((a, b) => a - b);
      draggedRange.value = fromNs < toNs ? { fromNs, toNs } : undefined;
    },
    onDrop: () => {
      if (draggedRange.value) actions.selectRange(draggedRange.value);
      draggedRange.value = undefined;
    },
    onClick: actions.clearSelection,
  });
}

function dragView(press: PointerEvent): void {
  const [view, scrollY, hit] = [state.view.value, state.scrollY.value, hitOf(press)];
  trackDrag(press, {
    onDrag: (dx, dy) => {
      state.isFollowing.value = false;
      actions.setView(panRange(view, -dx / timelineWidth.value));
      actions.scrollTo(scrollY - dy);
    },
    onClick: () => {
      if (!hit) return actions.clearSelection();
      actions.selectItem(hit).catch(actions.report);
      if (hit.kind === "frame") state.tab.value = "why";
    },
  });
}

function onWheel(event: WheelEvent): void {
  event.preventDefault();
  hideTooltip();
  const [dx, dy] = wheelPixels(event);
  if (event.shiftKey) return actions.scrollTo(state.scrollY.value + dx + dy);
  actions.setView(
    Math.abs(dx) > Math.abs(dy)
      ? panRange(state.view.value, dx / timelineWidth.value)
      : zoomRange(state.view.value, zoomFactor(dy), event.offsetX / timelineWidth.value),
  );
}

function onPointerMove(event: PointerEvent): void {
  pointerShare.value = event.offsetX / timelineWidth.value;
  showHit(event.buttons === 0 ? hitOf(event) : undefined, event);
}

function ScrollBar() {
  const element = useRef<HTMLDivElement>(null);
  useSignalEffect(() => {
    actions.scrollTo(state.scrollY.value);
    element.current?.scrollTo(0, state.scrollY.value);
  });
  return (
    <div
      class="scroll-bar"
      ref={element}
      tabIndex={-1}
      onScroll={(event) => actions.scrollTo(event.currentTarget.scrollTop)}
    >
      <div style={{ height: state.layout.value.rest.height + actions.pinnedHeight() }} />
    </div>
  );
}

function RulerOrigin() {
  const originNs = rulerOriginNs(scale.value);
  const stepNs = 1000 ** Math.ceil(Math.log10(widthOf(state.view.value)) / 3);
  return (
    <div class="ruler-origin">
      <small title="The width of the view">{formatDuration(widthOf(state.view.value))}</small>
      {originNs > 0 && <span>{formatTime(originNs, stepNs)}</span>}
    </div>
  );
}

export function Timeline() {
  return (
    <div class="timeline">
      <RulerOrigin />
      <div class="ruler">
        <Canvas aria-label="Time" paint={drawRuler} onPointerDown={dragRange} onWheel={onWheel} />
      </div>
      <TrackNames />
      <div class="tracks">
        <Canvas
          aria-label="Timeline"
          paint={drawTracks}
          isReady={isReady}
          widthPx={timelineWidth}
          heightPx={state.timelineHeight}
          onWheel={onWheel}
          onPointerDown={(event) => (event.shiftKey ? dragRange : dragView)(event)}
          onPointerMove={onPointerMove}
          onPointerLeave={hideTooltip}
          onDblClick={actions.zoomToSelection}
        />
      </div>
      <ScrollBar />
    </div>
  );
}
