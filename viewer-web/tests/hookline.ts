// The real tools, for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const inRepository = (path: string) =>
  fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const scratch = (name: string) => inRepository(`build/viewer-test/${name}`);

export const executable = process.env.HOOKLINE ?? inRepository("build/bin/hookline");

export const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { encoding: "utf8", stdio: "pipe" }).trim();

export const hookline = (...words: string[]) => run(executable, ...words);
export const rowsOf = (...words: string[]) => JSON.parse(hookline(...words, "--format", "json"));

export const browserOptions = {
  executablePath: process.env.HOOKLINE_TEST_BROWSER ?? run("which", "chromium"),
};

export async function serve(...words: string[]) {
  const server = spawn(executable, ["view", "--no-browser", ...words], {
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(server, "close");
  let errors = "";
  server.stderr.on("data", (text) => (errors += text));
  for await (const url of createInterface(server.stdout)) {
    const stop = async () => {
      server.kill("SIGINT");
      await closed;
    };
    return { url, stop };
  }
  await closed;
  throw new Error(`hookline view ended: ${errors}`);
}
