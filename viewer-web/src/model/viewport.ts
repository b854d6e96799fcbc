/** Nanoseconds since the capture's start. */
export interface TimeRange {
  fromNs: number;
  toNs: number;
}

const LEAST_WIDTH_NS = 100;

export const widthOf = (range: TimeRange): number => range.toNs - range.fromNs;

/** The nearest range that lies within the capture. */
export function clampRange(range: TimeRange, captureNs: number): TimeRange {
  const limitNs = Math.max(captureNs, LEAST_WIDTH_NS);
  const widthNs = Math.min(Math.max(widthOf(range), LEAST_WIDTH_NS), limitNs);
  const fromNs = Math.min(Math.max(range.fromNs, 0), limitNs - widthNs);
  return { fromNs, toNs: fromNs + widthNs };
}

/** Keeps what is at `share` of the width in its place. */
export function zoomRange(range: TimeRange, factor: number, share: number): TimeRange {
  const widthNs = Math.max(widthOf(range) * factor, LEAST_WIDTH_NS);
  const fromNs = range.fromNs + share * (widthOf(range) - widthNs);
  return { fromNs, toNs: fromNs + widthNs };
}

export function panRange(range: TimeRange, share: number): TimeRange {
  const stepNs = share * widthOf(range);
  return { fromNs: range.fromNs + stepNs, toNs: range.toNs + stepNs };
}

/** Maps a range of time onto a width. */
export class Scale {
  readonly pixelsPerNs: number;

  constructor(
    readonly range: TimeRange,
    readonly widthPx: number,
  ) {
    this.pixelsPerNs = widthPx / widthOf(range);
  }

  timeToPixel(ns: number): number {
    return (ns - this.range.fromNs) * this.pixelsPerNs;
  }

  pixelToTime(x: number): number {
    return this.range.fromNs + x / this.pixelsPerNs;
  }

  /** For buckets of one to two pixels. */
  get shift(): number {
    return Math.max(0, Math.floor(Math.log2(2 / this.pixelsPerNs)));
  }

  /** The least 1, 2 or 5 times a power of ten that is `leastPx` wide. */
  tickStepNs(leastPx: number): number {
    const leastNs = Math.max(leastPx / this.pixelsPerNs, 1);
    const power = 10 ** Math.floor(Math.log10(leastNs));
    return power * ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10);
  }
}
