import { decodeBase64 } from "./base64";
import type { Source } from "./protocol";

const BLOCK_BYTES = 1 << 15;
const MOST_BLOCKS = 512;
const MOST_BLOCKS_A_READ = 32;

interface Piece {
  bytes: Uint8Array;
  fileSize: number;
}

function readUrl(url: string, from: number, to: number): Piece {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.setRequestHeader("Range", `bytes=${from}-${to - 1}`);
  try {
    request.send();
  } catch {
    throw new Error("its server does not answer; is `hookline view` still running?");
  }
  if (request.status === 416) return { bytes: new Uint8Array(), fileSize: from };
  if (request.status === 200) throw new Error("its server does not support range requests");
  if (request.status !== 206) throw new Error(`its server answers with status ${request.status}`);
  return {
    bytes: new Uint8Array(request.response as ArrayBuffer),
    fileSize: Number(request.getResponseHeader("Content-Range")?.split("/")[1]),
  };
}

function readBase64(text: Blob, from: number, to: number): Piece {
  const decode = (start: number, end?: number) =>
    decodeBase64(new FileReaderSync().readAsText(text.slice(start, end)));
  const bytes = decode(4 * Math.floor(from / 3), 4 * Math.ceil(to / 3));
  return {
    bytes: bytes.subarray(from % 3, (from % 3) + to - from),
    fileSize: from === 0 ? (3 * (text.size - 4)) / 4 + decode(-4).length : 0,
  };
}

function readSource(source: Source, from: number, to: number): Piece {
  if ("url" in source) return readUrl(source.url, from, to);
  if ("base64" in source) return readBase64(source.base64, from, to);
  const buffer = new FileReaderSync().readAsArrayBuffer(source.file.slice(from, to));
  return { bytes: new Uint8Array(buffer), fileSize: source.file.size };
}

/** Reads only the blocks that are asked for, and further ahead the longer a scan goes on. */
export class PagedFile {
  readonly size: number;
  private readonly blocks = new Map<number, Uint8Array>(); // The least recently used first.

  constructor(readonly source: Source) {
    this.size = this.fetch(0, 1);
  }

  read(offset: number, target: Uint8Array): number {
    const end = Math.min(offset + target.length, this.size);
    let at = offset;
    while (at < end) {
      const start = at % BLOCK_BYTES;
      const part = this.block(Math.floor(at / BLOCK_BYTES)).subarray(start, start + end - at);
      if (part.length === 0) break;
      target.set(part, at - offset);
      at += part.length;
    }
    return at - offset;
  }

  private block(index: number): Uint8Array {
    if (!this.blocks.has(index)) {
      // An index is scanned backwards as often as forwards.
      const [before, after] = [this.runBeside(index, -1), this.runBeside(index, 1)];
      const count = Math.max(before, after, 1);
      this.fetch(after > before ? Math.max(index - count + 1, 0) : index, count);
    }
    const block = this.blocks.get(index) ?? new Uint8Array();
    this.blocks.delete(index);
    this.blocks.set(index, block);
    for (const oldest of this.blocks.keys()) {
      if (this.blocks.size <= MOST_BLOCKS) break;
      this.blocks.delete(oldest);
    }
    return block;
  }

  private runBeside(index: number, step: number): number {
    let count = 0;
    while (count < MOST_BLOCKS_A_READ && this.blocks.has(index + step * (count + 1))) count++;
    return count;
  }

  private fetch(first: number, count: number): number {
    try {
      const from = first * BLOCK_BYTES;
      const { bytes, fileSize } = readSource(this.source, from, from + count * BLOCK_BYTES);
      for (let at = 0; at < bytes.length; at += BLOCK_BYTES) {
        this.blocks.set(first + at / BLOCK_BYTES, bytes.subarray(at, at + BLOCK_BYTES));
      }
      return fileSize;
    } catch (cause) {
      throw new Error(`cannot read ${this.source.title}: ${(cause as Error).message}`);
    }
  }
}
