// What engine/requests.cpp answers. Times are nanoseconds since the capture's start.

export type Value = string | number | null;

export interface Rows {
  columns: string[];
  rows: Value[][];
  hasMore: boolean;
}

export interface Scope {
  samples?: string;
  thread?: string;
  frameId?: number;
  fromNs?: number;
  toNs?: number;
}

export interface Percentiles {
  p50: number;
  p99: number;
  max: number;
}

export interface Explanation {
  slow: { frames: number; meanDur: number; bound: string };
  typical: { frames: number; meanDur: number; bound: string };
  slowestIds: number[];
  foldedFunctions: number;
  causes: { name: string; path: string[]; extraDur: number; share: number; detail: string }[];
}

export interface Difference {
  frames: [before: number, after: number];
  percentiles: [percent: number, before: number, after: number][];
  foldedFunctions: number;
  functions: Value[][];
  otherThreads: Value[][];
  gpuQueues: Value[][];
  bounds: [before: string, after: string];
}

export interface SpanRequest {
  trackId: number;
  fromNs: number;
  toNs: number;
  firstLane: number;
  lastLane: number;
  shift: number;
}

/** Each method's arguments and answer. */
export interface Methods {
  open: [{ file: number; title: string }, startTs: string];
  query: [{ sql: string; parameters?: (string | number)[]; mostRows?: number }, Rows];
  view: [
    {
      view: string;
      scope: Scope;
      top: number;
      name?: string;
      commandId?: number;
      mostRows?: number;
    },
    Rows,
  ];
  percentiles: [object, Percentiles | { whyNone: string }];
  why: [{ frameId?: number; clock: string; top: number }, Explanation];
  diff: [object, Difference];
  spans: [SpanRequest, Float64Array];
  findZone: [{ functionIds: number[]; fromNs: number; fromId: number; backwards: boolean }, number];
}

/** Where a database's bytes are. No two have one key. */
export type Source = { key: string; title: string } & (
  { url: string } | { file: Blob } | { base64: Blob }
);

export interface Job {
  sources: Source[];
  request: { method: keyof Methods };
}

export type Outcome = { answer: unknown } | { error: string };
