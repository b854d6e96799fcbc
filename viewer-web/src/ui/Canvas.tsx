import { effect, type Signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { palette } from "./theme";

const FONT = "11px ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace";

export function useSize(
  element: { current: Element | null },
  onSize: (width: number, height: number) => void,
): void {
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      onSize(contentRect.width, contentRect.height),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
}

interface Props extends JSX.HTMLAttributes<HTMLCanvasElement> {
  /**
   * Draws in CSS pixels, and returns whether the picture is complete. It runs again, in the next
   * animation frame, when a signal that it read changes.
   */
  paint: (context: CanvasRenderingContext2D, width: number, height: number) => boolean;
  /** While this is false, the last picture stays. */
  isReady?: () => boolean;
  widthPx?: Signal<number>;
  heightPx?: Signal<number>;
}

/** Fills its parent. */
export function Canvas({ paint, isReady, widthPx, heightPx, ...attributes }: Props) {
  const element = useRef<HTMLCanvasElement>(null);
  const size = useRef({ width: 0, height: 0 }).current;
  const job = useRef({ request: 0, stop: () => {} }).current;

  function draw(canvas: HTMLCanvasElement): boolean {
    const [width, height] = [size.width, size.height].map((px) =>
      Math.round(px * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { alpha: false });
    if (!context || width === 0 || height === 0 || isReady?.() === false) return false;
    context.setTransform(width / size.width, 0, 0, height / size.height, 0, 0);
    context.fillStyle = palette.value.back;
    context.fillRect(0, 0, size.width, size.height);
    context.font = FONT;
    context.textBaseline = "middle";
    return paint(context, size.width, size.height);
  }

  function drawAndWatch() {
    cancelAnimationFrame(job.request);
    job.stop();
    let isFirstRun = true;
    job.stop = effect(() => {
      if (!element.current) return;
      if (!isFirstRun) job.request = requestAnimationFrame(drawAndWatch);
      element.current.ariaBusy = String(!(isFirstRun && draw(element.current)));
      isFirstRun = false;
    });
  }

  useSize(element, (width, height) => {
    Object.assign(size, { width, height });
    if (widthPx) widthPx.value = width;
    if (heightPx) heightPx.value = height;
    drawAndWatch();
  });
  useLayoutEffect(() => () => job.stop(), []);
  return <canvas ref={element} {...attributes} />;
}
