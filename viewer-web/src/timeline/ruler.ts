import { formatTime } from "../model/format";
import { type Scale, widthOf } from "../model/viewport";
import { palette } from "../ui/theme";

const LEAST_TICK_PX = 110;

export function forEachTick(
  scale: Scale,
  visit: (x: number, ns: number, stepNs: number) => void,
): void {
  const stepNs = scale.tickStepNs(LEAST_TICK_PX);
  for (
    let tick = Math.ceil(scale.range.fromNs / stepNs);
    tick * stepNs < scale.range.toNs;
    tick++
  ) {
    visit(Math.round(scale.timeToPixel(tick * stepNs)), tick * stepNs, stepNs);
  }
}

/** Ticks count from here, which keeps their labels short however deep the zoom. */
export function rulerOriginNs(scale: Scale): number {
  const roundNs = 1000 ** Math.ceil(Math.log10(widthOf(scale.range)) / 3);
  return roundNs > 1e9 ? 0 : Math.floor(scale.range.fromNs / roundNs) * roundNs;
}

export function paintRuler(context: CanvasRenderingContext2D, scale: Scale, height: number): void {
  const originNs = rulerOriginNs(scale);
  context.fillStyle = palette.value.faint;
  forEachTick(scale, (x, ns, stepNs) => {
    context.fillRect(x, height - 8, 1, 8);
    context.fillText(
      (originNs > 0 ? "+" : "") + formatTime(ns - originNs, stepNs),
      x + 4,
      height / 2,
    );
  });
}
