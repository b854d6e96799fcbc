import { computed, signal } from "@preact/signals";
import { engines } from "../engine/engine";
import type { SpanRequest } from "../engine/protocol";
import { report } from "../model/actions";
import { type Capture, select } from "../model/capture";
import { formatDuration } from "../model/format";
import { KINDS } from "../model/kinds";
import type { Track } from "../model/layout";
import * as state from "../model/state";
import { colorOfName } from "../ui/theme";
import { cover, ID, LABEL, type Patch, satisfies, STRIDE, type Tile, widen } from "./tiles";

const MOST_BYTES = 64 << 20;
const MOST_TILES_A_TRACK = 4;
const MOST_LOADING = 8;
/** What was read this recently may be in sight, and a failure is not tried again this soon. */
const RECENT_MS = 2000;
/** With more events than this in a tile, there is no room for their text. */
const MOST_TEXTS_A_TILE = 400;

export interface Look {
  name: string;
  color: number;
}

/** One reader's tiles of one track, the latest used first. */
interface Shelf {
  tiles: Tile[];
  isLoading: boolean;
  readMs: number;
  failedMs: number;
}

/** Counts arrivals, so that whatever draws tiles can depend on it. */
const tilesArrived = signal(0);

/** Reads what a capture's visible tracks need, and keeps the latest of it. */
export class TileStore {
  readonly functions = new Map<number, Look>();
  private readonly texts = new Map<string, string>();
  private readonly shelves = new Map<string, Shelf>(); // The least recently read first.
  private unfinished?: Set<number>;
  private loading = 0;
  private bytes = 0;

  constructor(readonly capture: Capture) {}

  /** How long a span's longest item is, for people. */
  durationOf(kind: string, id: number, dur: number): string {
    return (kind === "zone" && this.unfinished?.has(id) ? "over " : "") + formatDuration(dur);
  }

  /** What there is of `want` now. It asks for the rest, at most once at a time for each `reader`. */
  read(track: Track, want: SpanRequest, reader: string): { patches: Patch[]; isExact: boolean } {
    if (track.toNs < want.fromNs || track.fromNs > want.toNs) return { patches: [], isExact: true };
    const key = `${reader} ${track.id}`;
    const shelf = this.shelves.get(key) ?? {
      tiles: [],
      isLoading: false,
      readMs: 0,
      failedMs: -Infinity,
    };
    this.shelves.delete(key);
    this.shelves.set(key, shelf);
    shelf.readMs = performance.now();
    const { tiles } = shelf;
    const exact = tiles.findIndex((tile) => satisfies(tile, want));
    if (exact > 0) tiles.unshift(...tiles.splice(exact, 1));
    const isExact = exact >= 0 || shelf.readMs - shelf.failedMs < RECENT_MS;
    if (!isExact && !shelf.isLoading && this.loading < MOST_LOADING)
      void this.load(shelf, track, widen(want));
    return { patches: cover(tiles, want), isExact };
  }

  textOf(kind: string, id: number): string | undefined {
    return kind === "frame" ? `Frame ${id}` : this.texts.get(`${kind} ${id}`);
  }

  private async load(shelf: Shelf, track: Track, request: SpanRequest): Promise<void> {
    shelf.isLoading = true;
    this.loading++;
    try {
      const spans = await engines.timeline.call([this.capture.source], "spans", request);
      await (track.kind === "zone" ? this.loadFunctions(spans) : this.loadTexts(track.kind, spans));
      shelf.tiles.unshift({ ...request, spans });
      this.bytes += spans.byteLength;
      this.forget(shelf.tiles.splice(MOST_TILES_A_TRACK));
    } catch (error) {
      shelf.failedMs = performance.now();
      report(error);
    }
    for (const { tiles, readMs } of this.shelves.values()) {
      if (this.bytes <= MOST_BYTES) break;
      this.forget(tiles.splice(shelf.readMs - readMs < RECENT_MS ? 1 : 0));
    }
    shelf.isLoading = false;
    this.loading--;
    tilesArrived.value++;
    // After the first picture, which need not wait for it.
    if (this.loading === 0 && !this.unfinished) this.loadUnfinished().catch(report);
  }

  private async loadUnfinished(): Promise<void> {
    this.unfinished = new Set();
    const sql = "SELECT zone_id AS id FROM zone_late_end WHERE unfinished";
    const rows = await select<{ id: number }>(this.capture.source, sql, [], engines.analysis);
    this.unfinished = new Set(rows.map(({ id }) => id));
    if (rows.length > 0) tilesArrived.value++;
  }

  private forget(tiles: Tile[]): void {
    for (const tile of tiles) this.bytes -= tile.spans.byteLength;
  }

  private async loadFunctions(spans: Float64Array): Promise<void> {
    const ids = new Set<number>();
    for (let at = 0; at < spans.length; at += STRIDE) {
      if (!this.functions.has(spans[at + LABEL])) ids.add(spans[at + LABEL]);
    }
    if (ids.size === 0) return;
    const sql = `SELECT id, name, color FROM function WHERE id IN (${[...ids].join()})`;
    for (const { id, name, color } of await select<Look & { id: number }>(
      this.capture.source,
      sql,
    )) {
      this.functions.set(id, {
        name: String(name),
        color: color ? color & 0xffffff : colorOfName(String(name)),
      });
    }
  }

  private async loadTexts(kind: string, spans: Float64Array): Promise<void> {
    const { textSql } = KINDS[kind];
    if (!textSql || spans.length > MOST_TEXTS_A_TILE * STRIDE) return;
    const ids = spans.filter((id, at) => at % STRIDE === ID && !this.textOf(kind, id));
    if (ids.length === 0) return;
    const sql = textSql.replace("(?)", `(${ids.join()})`);
    for (const [id, text] of (await engines.timeline.call([this.capture.source], "query", { sql }))
      .rows) {
      this.texts.set(`${kind} ${id}`, String(text));
    }
  }
}

const store = computed(() => new TileStore(state.capture.value as Capture));

/** That of the open capture. Whatever asks for it is run again when tiles arrive. */
export function currentStore(): TileStore {
  void tilesArrived.value;
  return store.value;
}
