import { mkdirSync } from "node:fs";
import { hookline, inRepository, run, scratch } from "./hookline";

function record(
  program: string,
  sources: string[],
  options: string[],
  runs: Record<string, string[]>,
) {
  const compiler = (process.env.HOOKLINE_TEST_CLANG ?? "clang-19").replace("clang", "clang++");
  const flag = hookline("flags", "--compiler", compiler);
  run(compiler, "-std=c++20", "-O1", "-g", flag, ...sources, "-o", scratch(program));
  for (const [name, words] of Object.entries(runs)) {
    const trace = scratch(`${name}.hlt`);
    hookline("record", "-o", trace, "--enable", "*", ...options, "--", scratch(program), ...words);
    hookline("import", trace);
  }
}

export default function recordCaptures() {
  mkdirSync(scratch(""), { recursive: true });
  const source = (name: string) => inRepository(`tests/programs/${name}`);
  const hooksOnly = ["--sample-rate", "off", "--scheduler", "off", "--usage", "off"];
  run("gcc", "-O2", "-g", "-c", source("outside_library.c"), "-o", scratch("library.o"));
  record("outside", [source("outside.cpp"), scratch("library.o")], ["--frame", "Tick"], {
    outside: ["mutex", "100"],
  });
  record("showcase", [source("showcase.cpp")], ["--frame", "Tick", ...hooksOnly], {
    run: [],
    calm: ["40"],
  });
  record("crowd", [source("crowd.cpp")], ["--frame", "Request", ...hooksOnly], {
    crowd: ["300", "300000"],
  });
}
