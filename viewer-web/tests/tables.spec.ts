// The numbers are those of the command line.
import { expect } from "@playwright/test";
import { briefName, formatChange, formatDuration, formatNumber } from "../src/model/format";
import { hookline, rowsOf, scratch } from "./hookline";
import { test } from "./viewer";

const RUN = scratch("run.db");
const profile = (...words: string[]) => rowsOf("profile", RUN, "--top", "100", ...words);
const flatRow = (row) => [
  briefName(row.name),
  formatDuration(row.self_dur),
  formatDuration(row.total_dur),
  formatNumber(row.calls),
];

test("percentiles and causes read as in the report and in why", async ({ viewer, page }) => {
  await viewer.view([RUN]);
  const [, p50, , p99] = /max\n +(.+?) {2,}(.+?) {2,}(.+?) {2}/.exec(hookline("report", RUN)) ?? [];
  await expect(page.getByLabel("P50")).toHaveText(p50);
  await expect(page.getByLabel("P99")).toHaveText(p99);
  const [cause] = rowsOf("why", RUN);
  await expect(viewer.panel.getByRole("listitem").first()).toContainText(
    formatChange(cause.extra_dur),
  );
});

test("statistics cover the capture, a frame, a thread or a dragged range, and sort", async ({
  viewer,
  page,
}) => {
  await viewer.view([RUN], "#tab=statistics");
  const expectRows = (rows) =>
    expect
      .poll(async () => (await viewer.rows()).map((row) => row.slice(0, 4)))
      .toEqual(rows.map(flatRow));
  await expectRows(profile());
  await page.keyboard.press("n");
  await expectRows(profile("--frame-id", "42"));
  await page.keyboard.press("Escape");
  await page.getByLabel("Threads").selectOption("loader");
  await expectRows(profile("--thread", "loader"));
  await page.getByLabel("Threads").selectOption("");

  await page
    .getByLabel("Time", { exact: true })
    .dragTo(viewer.timeline, { targetPosition: { x: 1100, y: 50 } });
  await expect(page).toHaveURL(/range=/);
  const [, from, until] = /range=(\d+)-(\d+)/.exec(page.url()) ?? [];
  const inRange = profile("--from", `${from}ns`, "--until", `${until}ns`);
  await expectRows(inRange);
  await page.getByRole("columnheader", { name: "Name" }).click();
  await expectRows(inRange.sort((a, b) => (a.name < b.name ? -1 : 1)));
});

test("the trees and the flame graph show the call paths", async ({ viewer, page }) => {
  await viewer.view([RUN], "#tab=top-down&frame=42");
  const down = profile("--by", "top-down", "--frame-id", "42");
  const expected = down.map((row) => [
    row.name,
    formatDuration(row.total_dur),
    formatDuration(row.self_dur),
    formatNumber(row.calls),
  ]);
  await expect.poll(() => viewer.rows()).toEqual(expected);
  await viewer.panel.getByLabel("Expand").first().click();
  await expect.poll(() => viewer.rows()).toEqual(expected.slice(0, 1));

  await viewer.openTab("Bottom-up");
  await viewer.panel.getByLabel("Expand").first().click();
  await expect
    .poll(async () => (await viewer.rows()).slice(0, 2).map(([name]) => name))
    .toEqual(["RebuildIndex", "Tick"]);

  await viewer.openTab("Flame graph");
  await viewer.panel.getByRole("button", { name: "RebuildIndex" }).hover();
  await expect(page.getByRole("tooltip")).toContainText(formatDuration(down[1].total_dur));
});

test("a histogram leads to the calls of a bin", async ({ viewer }) => {
  await viewer.view([RUN], "#tab=statistics");
  await viewer.panel.getByRole("cell", { name: "Tick" }).click();
  const bins = rowsOf("profile", RUN, "--by", "histogram", "--function", "Tick", "--top", "40");
  await expect(viewer.panel.locator(".bins button")).toHaveCount(bins.length);
  await viewer.panel.locator(".bins button").first().click();
  await expect(viewer.panel.getByRole("table")).toHaveAttribute(
    "aria-rowcount",
    String(bins[0].calls),
  );
  await viewer.panel.locator(".bins button").last().click();
  await expect(viewer.panel.getByRole("table")).toHaveAttribute("aria-rowcount", "1");
  await viewer.panel.getByRole("cell").first().click();
  const [{ dur }] = rowsOf("query", RUN, "SELECT dur FROM frame WHERE id = 42");
  await expect(viewer.details).toContainText(`Duration${formatDuration(dur)}`);
});

test("a problem has advice, and leads to its frame", async ({ viewer }) => {
  await viewer.view([RUN], "#tab=problems");
  const [{ summary, advice }] = rowsOf("query", RUN, "SELECT * FROM problem");
  const first = viewer.panel.getByRole("listitem").first();
  await expect(first).toContainText(summary);
  await expect(first).toContainText(advice);
  await first.getByRole("button", { name: "Show" }).click();
  await expect(viewer.details.getByRole("heading")).toHaveText("Frame 42");
});

test("two captures compare as in diff", async ({ viewer }) => {
  await viewer.view([scratch("calm.hlt"), RUN]);
  const text = hookline("diff", scratch("calm.hlt"), RUN);
  await expect.poll(async () => (await viewer.rows())[0]?.[0]).toBe("RebuildIndex");
  const [[, change]] = await viewer.rows();
  expect(text).toContain(change);
  const [before, after] = await viewer.panel
    .locator("tr", { hasText: "P99.9" })
    .locator("td")
    .allTextContents();
  expect(text).toMatch(new RegExp(`P99.9 +${before} +${after}`));
  await viewer.panel.getByRole("button", { name: "Swap" }).click();
  await expect.poll(async () => (await viewer.rows())[0]?.[1]).toBe(change?.replace("+", "-"));
});

test("the console runs SQL, reports mistakes and stops an endless query", async ({
  viewer,
  page,
}) => {
  await viewer.view([RUN], "#tab=sql");
  const ask = async (sql: string) => {
    await page.getByLabel("SQL").fill(sql);
    await page.keyboard.press("Control+Enter");
  };
  await ask("SELECT * FROM zones");
  await expect(viewer.panel).toContainText("no such table: zones");
  await ask("DELETE FROM frame");
  await expect(viewer.panel).toContainText(/read-?only/);
  await ask("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n");
  await viewer.panel.getByRole("button", { name: "Stop" }).click();
  await expect(viewer.panel).toContainText("cancelled");
  const sql = `CREATE TEMP TABLE t AS SELECT name, sum(self_dur) AS own FROM zone GROUP BY name;
               SELECT name, own, '' || ((1 << 62) + 1) AS big FROM t ORDER BY own DESC`;
  await ask(sql.replace("'' || ", ""));
  await expect
    .poll(() => viewer.rows())
    .toEqual(rowsOf("query", RUN, sql).map((row) => Object.values(row).map(String)));
});

test("the tables keep a frame while the selection is in it, also after a reload", async ({
  viewer,
  page,
}) => {
  await viewer.view([RUN], "#frame=10&tab=statistics&search=Simulate");
  const scope = viewer.panel.getByRole("button", { name: "Frame 10" });
  await page.getByLabel("Next call").click();
  await expect(page).toHaveURL(/zone=.*within=10/);
  await page.reload();
  await expect(scope).toBeVisible();
  await page.getByLabel("Next call").click();
  await expect(viewer.panel).toContainText("Whole capture");
});
