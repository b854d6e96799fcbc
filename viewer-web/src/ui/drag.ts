const LEAST_DRAG_PX = 4;

interface Handlers {
  /** With the distance from where the button went down. */
  onDrag: (dx: number, dy: number) => void;
  onClick?: () => void;
  onDrop?: () => void;
}

/** Follows the pointer from a press to its release. */
export function trackDrag(press: PointerEvent, { onDrag, onClick, onDrop }: Handlers): void {
  if (press.button !== 0) return;
  const target = press.currentTarget as HTMLElement;
  const listening = new AbortController();
  const { signal } = listening;
  let isDrag = false;
  const move = ({ clientX, clientY }: PointerEvent) => {
    const [dx, dy] = [clientX - press.clientX, clientY - press.clientY];
    isDrag ||= Math.hypot(dx, dy) >= LEAST_DRAG_PX;
    if (isDrag) onDrag(dx, dy);
  };
  const release = () => {
    listening.abort();
    (isDrag ? onDrop : onClick)?.();
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", move, { signal });
  target.addEventListener("pointerup", release, { signal });
  target.addEventListener("pointercancel", release, { signal });
}

/** Whatever unit the browser counts in. */
export function wheelPixels(event: WheelEvent): [dx: number, dy: number] {
  const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  return [event.deltaX * unitPx, event.deltaY * unitPx];
}

export const zoomFactor = (wheelPx: number): number => Math.exp(wheelPx / 400);
