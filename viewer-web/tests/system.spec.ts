import { expect } from "@playwright/test";
import { rowsOf, scratch } from "./hookline";
import { test } from "./viewer";

const capture = scratch("outside.db");
const query = (sql: string) => rowsOf("query", capture, sql);

test("the kernel's view: cores, states, wake-ups and samples", async ({ viewer, page }) => {
  test.skip(
    query("SELECT 1 FROM thread_state WHERE waker_thread_id LIMIT 1").length === 0,
    "needs perf events and BPF",
  );
  const [{ id }] = query(
    "SELECT rowid AS id FROM thread_state WHERE cause = 'mutex' ORDER BY dur DESC LIMIT 1",
  );
  await viewer.view([capture], `#thread_state=${id}`);
  await expect(viewer.track("Core")).toBeAttached();
  await expect(viewer.details).toContainText(/blocked: mutex.*Woken by\s*saver.*Update:\d+\nTick/s);

  await viewer.openTab("Why slow");
  await expect(viewer.panel).toContainText("held by saver");
  await page.getByLabel("Clock").selectOption("cpu");
  await expect(viewer.panel).toContainText("against a typical");
  await expect(viewer.panel).not.toContainText("held by saver");

  await viewer.openTab("Scheduler");
  const [{ thread }] = rowsOf("profile", capture, "--by", "threads");
  expect((await viewer.rows())[0].at(-1)).toBe(thread);

  await viewer.openTab("Statistics");
  await page.getByLabel("Profile of").selectOption("cpu");
  await viewer.settle();
  const [{ percent, name }] = rowsOf("profile", capture, "--samples", "cpu");
  const [first] = await viewer.rows();
  expect(first[0]).toBe(name);
  expect(parseFloat(first[1] ?? "")).toBeCloseTo(percent, 0);

  await viewer.panel.getByText("Crunch", { exact: true }).click();
  await expect(viewer.panel).toContainText("outside_library.c");
  await page.getByLabel("Show").selectOption("disassembly");
  await expect(viewer.panel).toContainText("Instruction");

  await viewer.openTab("Flame graph");
  await expect(viewer.panel.getByRole("button", { name: "Crunch" }).first()).toBeVisible();
});
