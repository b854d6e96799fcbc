import type { PagedFile } from "./paged-file";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  buffer(size: number): number;
  call(): void;
}

const WASI_BAD_DESCRIPTOR = 8;

/** The engine with some files open. Once a call has thrown, it must not be used again. */
export class Instance {
  private readonly exports: Exports;
  private readonly files: PagedFile[] = [];
  private reply = new Uint8Array();

  constructor(module: WebAssembly.Module) {
    const { files } = this;
    const system = {
      clock_time_get: (_clock: number, _precision: bigint, at: number) => {
        const nowNs = BigInt(Date.now()) * 1_000_000n;
        new DataView(this.exports.memory.buffer).setBigUint64(at, nowNs, true);
        return 0;
      },
      random_get: (at: number, size: number) => {
        crypto.getRandomValues(this.bytes(at, size));
        return 0;
      },
    };
    this.exports = new WebAssembly.Instance(module, {
      host: {
        size: (file: number) => files[file].size,
        read: (file: number, offset: number, at: number, size: number) =>
          files[file].read(offset, this.bytes(at, size)),
        reply: (at: number, size: number) => (this.reply = this.bytes(at, size).slice()),
        fail: (at: number, size: number) => {
          throw new Error(new TextDecoder().decode(this.bytes(at, size)));
        },
      },
      // The rest are libc's standard streams, which do not exist here.
      wasi_snapshot_preview1: new Proxy(system, {
        get: (known, name) => Reflect.get(known, name) ?? (() => WASI_BAD_DESCRIPTOR),
      }),
    }).exports as unknown as Exports;
    this.exports._initialize();
  }

  /** Puts `pages` in the place of the file with this number, unless it is there already. */
  open(file: number, pages: PagedFile): void {
    if (this.files[file] === pages) return;
    this.files[file] = pages;
    this.call({ method: "open", file, title: pages.source.title });
  }

  call(request: object): Uint8Array<ArrayBuffer> {
    const text = new TextEncoder().encode(JSON.stringify(request));
    this.bytes(this.exports.buffer(text.length), text.length).set(text);
    this.exports.call();
    return this.reply;
  }

  private bytes(at: number, size: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.exports.memory.buffer, at, size);
  }
}
