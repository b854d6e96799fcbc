import { Instance } from "./instance";
import { PagedFile } from "./paged-file";
import type { Job, Outcome } from "./protocol";

let files: PagedFile[] = [];
let instance: Instance | undefined;

function answer({ module, sources, request }: Job): unknown {
  if (sources.some(({ key }, i) => key !== files[i]?.source.key)) {
    instance = undefined;
    files = sources.map(
      (source) => files.find((file) => file.source.key === source.key) ?? new PagedFile(source),
    );
  }
  instance ??= new Instance(module, files);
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

onmessage = ({ data: job }: MessageEvent<Job>) => {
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
