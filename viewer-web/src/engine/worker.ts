import { Instance } from "./instance";
import { PagedFile } from "./paged-file";
import type { Job, Outcome } from "./protocol";

let module: WebAssembly.Module;
let instance: Instance | undefined;
/** These outlast an instance. */
const files: PagedFile[] = [];

function answer({ sources, request }: Job): unknown {
  instance ??= new Instance(module);
  for (const [file, source] of sources.entries()) {
    if (files[file]?.source.key !== source.key) files[file] = new PagedFile(source);
    instance.open(file, files[file]);
  }
  const reply = instance.call(request);
  return request.method === "spans"
    ? new Float64Array(reply.buffer)
    : JSON.parse(new TextDecoder().decode(reply));
}

function describe(error: unknown): string {
  // libc++ can only trap when an allocation fails.
  return error instanceof WebAssembly.RuntimeError
    ? "this needs more than the 1 GB of memory that the viewer has; use the command line"
    : (error as Error).message;
}

onmessage = ({ data: job }: MessageEvent<Job | WebAssembly.Module>) => {
  if (!("request" in job)) return void (module = job);
  let outcome: Outcome;
  try {
    outcome = { answer: answer(job) };
  } catch (error) {
    instance = undefined;
    outcome = { error: describe(error) };
  }
  const transfer = "answer" in outcome && outcome.answer instanceof Float64Array;
  postMessage(outcome, {
    transfer: transfer ? [(outcome as { answer: Float64Array }).answer.buffer] : [],
  });
};
