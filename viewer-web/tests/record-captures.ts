import { mkdirSync } from "node:fs";
import { hookline, inRepository, run, scratch } from "./hookline";

function record(program: string, source: string, frame: string, runs: Record<string, string[]>) {
  const compiler = (process.env.HOOKLINE_TEST_CLANG ?? "clang-19").replace("clang", "clang++");
  const flag = hookline("flags", "--compiler", compiler);
  run(compiler, "-std=c++20", "-O1", flag, inRepository(source), "-o", scratch(program));
  for (const [name, words] of Object.entries(runs)) {
    const trace = scratch(`${name}.hlt`);
    hookline(
      "record",
      "-o",
      trace,
      "--enable",
      "*",
      "--frame",
      frame,
      "--",
      scratch(program),
      ...words,
    );
    hookline("import", trace);
  }
}

export default function recordCaptures() {
  mkdirSync(scratch(""), { recursive: true });
  record("showcase", "tests/programs/showcase.cpp", "Tick", { run: [], calm: ["40"] });
  record("crowd", "tests/programs/crowd.cpp", "Request", { crowd: ["300", "300000"] });
}
