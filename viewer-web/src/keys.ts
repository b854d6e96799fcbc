import { clearSelection, scrollTo, setView, showAll, zoomToSelection } from "./model/actions";
import { stepFrame, stepSlowest } from "./model/navigation";
import * as state from "./model/state";
import { panRange, type TimeRange, zoomRange } from "./model/viewport";
import { pointerShare } from "./timeline/Timeline";
import { isDark } from "./ui/theme";
import { hideTooltip } from "./ui/Tooltip";

export const HELP: [keys: string, effect: string][] = [
  ["W, S or the wheel", "Zoom in and out"],
  ["A, D or drag", "Pan"],
  ["↑, ↓ or Shift+wheel", "Scroll the tracks"],
  ["←, →", "Previous and next frame"],
  ["N, Shift+N", "Next-slowest frame, and back"],
  ["F or double-click", "Zoom to the selection"],
  ["0", "Show everything"],
  ["Shift+drag, or drag the ruler", "Select a range for the tables"],
  ["Drag a track's name", "Reorder"],
  ["/", "Search; Enter and Shift+Enter step through the calls"],
  ["Esc", "Clear the selection"],
  ["P", "Pause or resume a live view"],
  ["T", "Light or dark theme"],
  ["?", "This help"],
];

const SCROLL_PX = 60;
const ZOOM_A_SECOND = 40;
const WIDTHS_A_SECOND = 1.2;
/** A tap counts as this long. */
const LEAST_HOLD_S = 0.04;

const PRESSES: Record<string, () => unknown> = {
  ArrowLeft: () => stepFrame(-1),
  ArrowRight: () => stepFrame(1),
  ArrowUp: () => scrollTo(state.scrollY.value - SCROLL_PX),
  ArrowDown: () => scrollTo(state.scrollY.value + SCROLL_PX),
  n: () => stepSlowest(1),
  N: () => stepSlowest(-1),
  f: zoomToSelection,
  "0": showAll,
  "/": () => document.getElementById("search")?.focus(),
  Escape: () => state.showsHelp.value || clearSelection(),
  p: () => (state.isFollowing.value = !!state.config.live && !state.isFollowing.value),
  t: () => (isDark.value = !isDark.value),
  "?": () => (state.showsHelp.value = !state.showsHelp.value),
};

// By place on the keyboard, whatever its layout.
const HOLDS: Record<string, (view: TimeRange, seconds: number) => TimeRange> = {
  KeyW: (view, seconds) => zoomRange(view, ZOOM_A_SECOND ** -seconds, pointerShare.value),
  KeyS: (view, seconds) => zoomRange(view, ZOOM_A_SECOND ** seconds, pointerShare.value),
  KeyA: (view, seconds) => panRange(view, -WIDTHS_A_SECOND * seconds),
  KeyD: (view, seconds) => panRange(view, WIDTHS_A_SECOND * seconds),
};

const held = new Map<string, symbol>();

function hold(code: string): void {
  const press = Symbol();
  held.set(code, press);
  hideTooltip();
  if (code === "KeyA") state.isFollowing.value = false;
  let lastMs = performance.now() - 1000 * LEAST_HOLD_S;
  const move = () => {
    if (held.get(code) !== press) return;
    const nowMs = performance.now();
    setView(HOLDS[code](state.view.value, Math.min((nowMs - lastMs) / 1000, 0.1)));
    lastMs = nowMs;
    requestAnimationFrame(move);
  };
  move();
}

export function listenToKeys(): void {
  window.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (target.matches("input:not([type=checkbox]), textarea, select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code in HOLDS) {
      if (!held.has(event.code)) hold(event.code);
    } else if (Object.hasOwn(PRESSES, event.key)) {
      if (event.key !== "Escape") event.preventDefault();
      PRESSES[event.key]();
    }
  });
  window.addEventListener("keyup", ({ code }) => held.delete(code));
  window.addEventListener("blur", () => held.clear());
}
