import { decodeBase64 } from "./base64";
import type { Job, Methods, Outcome, Source } from "./protocol";
import EngineWorker from "./worker?worker&inline";

/** A job that ends this soon after it was cancelled costs less than a new worker. */
const GRACE_MS = 150;

interface Pending {
  job: Job;
  settle: (outcome: Outcome) => void;
  signal?: AbortSignal;
}

let compiled: Promise<WebAssembly.Module> | undefined;

function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(
    decodeBase64(document.getElementById("hookline-engine")?.textContent ?? ""),
  );
}

/** A worker, and the queue of what it is to answer. */
export class Engine {
  private worker?: Worker;
  private module?: WebAssembly.Module;
  private needsModule = true;
  private waiting: Pending[] = [];
  private running: Pending[] = [];

  constructor(private readonly mostRunning: number) {}

  get isIdle(): boolean {
    return this.running.length === 0;
  }

  async call<M extends keyof Methods>(
    sources: Source[],
    method: M,
    args: Methods[M][0],
    signal?: AbortSignal,
  ): Promise<Methods[M][1]> {
    this.start(); // It loads meanwhile.
    this.module = await (compiled ??= compile());
    const job = { sources, request: { ...args, method } };
    const outcome = await new Promise<Outcome>((settle) => {
      const pending = { job, settle, signal };
      signal?.addEventListener("abort", () => setTimeout(() => this.interrupt(pending), GRACE_MS));
      this.waiting.push(pending);
      this.advance();
    });
    if ("error" in outcome) throw new Error(outcome.error);
    return outcome.answer as Methods[M][1];
  }

  private start(): Worker {
    if (this.worker) return this.worker;
    this.worker = new EngineWorker();
    this.needsModule = true;
    this.worker.onmessage = ({ data }: MessageEvent<Outcome>) => {
      this.running.shift()?.settle(data);
      this.advance();
    };
    return this.worker;
  }

  private advance(): void {
    while (this.running.length < this.mostRunning) {
      const next = this.waiting.shift();
      if (!next) return;
      if (next.signal?.aborted) {
        next.settle({ error: "cancelled" });
      } else {
        this.running.push(next);
        const worker = this.start();
        if (this.needsModule) worker.postMessage(this.module);
        this.needsModule = false;
        worker.postMessage(next.job);
      }
    }
  }

  private interrupt(pending: Pending): void {
    if (!this.running.includes(pending)) return;
    this.worker?.terminate();
    this.worker = undefined;
    this.waiting.unshift(...this.running.splice(0));
    this.advance();
  }
}

// Apart, so that nothing slow holds up the timeline.
export const engines = { timeline: new Engine(8), analysis: new Engine(1), console: new Engine(1) };
