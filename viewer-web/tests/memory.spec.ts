import { expect } from "@playwright/test";
import { hookline, inRepository, rowsOf, run, scratch } from "./hookline";
import { test } from "./viewer";

const [program, capture] = [scratch("heap"), scratch("heap.hlt")];

test("memory: its tracks, the heap's views, and the stacks of notes", async ({ viewer, page }) => {
  const include = `-I${inRepository("build/include/hookline")}`;
  run("g++", "-g", "-w", include, inRepository("tests/programs/heap.cpp"), "-o", program);
  hookline("record", "--heap", "-o", capture, "--", program, "frames", "linger");

  const url = await viewer.view([capture], "#message=1");
  for (const name of ["RSS (MB)", "CPU load (%)", "Page faults a second", "Heap (MB)"]) {
    await expect(viewer.track(name)).toBeAttached();
  }
  const stack = /Stack\s*with_stacks:\d+\nmain:\d+/;
  await expect(viewer.details).toContainText(stack);

  await viewer.openTab("Memory");
  expect((await viewer.rows())[0].slice(0, 3)).toEqual(["rising", "4,000,000", "10"]);
  await page.getByLabel("With callers").check();
  await viewer.settle();
  expect((await viewer.rows())[1][0]).toContain("main");
  await page.getByLabel("Memory view").selectOption("heap-frames");
  await viewer.settle();
  expect((await viewer.rows())[0].slice(0, 3)).toEqual(["11", "1,050", "10"]);

  const [{ zone_id: zoneId }] = rowsOf("query", capture, "SELECT zone_id FROM zone_stack");
  for (const [item, title] of [
    [`zone=${zoneId}`, "noted"],
    ["allocation_stack=1", "Allocation from pool"],
  ]) {
    await page.goto("about:blank");
    await page.goto(`${url}#${item}`);
    await expect(viewer.details).toContainText(title);
    await expect(viewer.details).toContainText(stack);
  }
});
