import { expect, type Page } from "@playwright/test";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { hookline, inRepository, rowsOf, scratch } from "./hookline";
import { test } from "./viewer";

const RUN = scratch("run.db");
const SITE = pathToFileURL(inRepository("build/share/hookline/viewer.html")).href;

async function choose(page: Page, path: string) {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open…" }).click();
  await (await chooser).setFiles(path);
}

const isOutside = (url: string) => !/^(file|blob|data):/.test(url);

test("the bare page explains itself, and opens a dropped file with no request", async ({
  viewer,
  page,
}) => {
  await page.goto(SITE);
  await expect(page.getByRole("main")).toContainText("hookline record");
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], "<i>run</i>.db"));
      return transfer;
    },
    [...readFileSync(RUN)],
  );
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  await expect(viewer.panel).toContainText("RebuildIndex");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<i>run</i>.db");
  expect(viewer.requests.filter(isOutside)).toEqual([]);
});

test("a wrong or damaged file gets a message, and a good one still opens", async ({
  viewer,
  page,
}) => {
  await page.goto(SITE);
  const good = readFileSync(RUN);
  const changed = (offset: number, value: number) =>
    Buffer.from(good).fill(value, offset, offset + 1);
  for (const [bytes, message] of [
    ["", "is empty"],
    ["hello", "neither a Hookline trace"],
    [readFileSync(scratch("run.hlt")), "hookline import"],
    [changed(68, 0), "Hookline did not make it"],
    [changed(63, 99), "upgrade Hookline"],
    [good.subarray(0, good.length / 2), "damaged"],
  ] as const) {
    const path = test.info().outputPath(`${message}.db`);
    writeFileSync(path, bytes);
    await choose(page, path);
    await expect(page.getByRole("alert")).toContainText(new RegExp(`\\.db.* .*${message}`));
  }
  await choose(page, RUN);
  await expect(viewer.panel).toContainText("RebuildIndex");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("nothing of one file's results stays when another is opened", async ({ viewer, page }) => {
  await viewer.view([RUN], "#tab=sql");
  await page.getByLabel("SQL").fill("SELECT count(*), 1e999 FROM frame");
  await viewer.panel.getByRole("button", { name: "Run" }).click();
  await expect.poll(() => viewer.rows()).toEqual([["100", "inf"]]);
  await choose(page, scratch("calm.db"));
  await expect(page.getByText("40 frames")).toBeVisible();
  await viewer.openTab("SQL");
  expect(await viewer.rows()).toEqual([]);
});

test("the stored database opens, and so does a plain one", async ({ viewer, page }) => {
  hookline("import", "--plain", scratch("run.hlt"), "-o", scratch("plain.db"));
  for (const path of [inRepository("tests/fixtures/format-4.db"), scratch("plain.db")]) {
    await page.goto(SITE);
    await choose(page, path);
    await viewer.settle();
    const [{ zones }] = rowsOf("query", path, "SELECT zones FROM capture");
    await expect(page.getByRole("banner").first()).toContainText(
      `${zones.toLocaleString("en-US")} zones`,
    );
    await expect(page.locator(".track")).not.toHaveCount(0);
    await expect(page.getByRole("alert")).toBeHidden();
  }
});

test("an exported page works from disk, with source text only when asked", async ({
  viewer,
  page,
}) => {
  const [{ id }] = rowsOf("query", RUN, "SELECT id FROM zone WHERE name = 'RebuildIndex'");
  for (const options of [[], ["--source"]]) {
    const path = test.info().outputPath(`run${options.length}.html`);
    hookline("export", RUN, "--to", "html", "-o", path, ...options);
    await page.goto(`${pathToFileURL(path)}#zone=${id}`);
    await expect(viewer.details).toContainText("RebuildIndex");
    await expect(page.getByLabel("Source").getByText("sleep_for(microseconds(150")).toHaveCount(
      options.length,
    );
  }
  expect(viewer.requests.filter(isOutside)).toEqual([]);
});

test("a large export is read across its pieces", async ({ viewer, page }) => {
  const path = test.info().outputPath("crowd.html");
  hookline("export", scratch("crowd.db"), "--to", "html", "-o", path);
  await page.goto(`${pathToFileURL(path)}#tab=sql`);
  const sql = "SELECT count(*) AS n, sum(dur) AS total FROM frame";
  await page.getByLabel("SQL").fill(sql);
  await viewer.panel.getByRole("button", { name: "Run" }).click();
  const [{ n, total }] = rowsOf("query", scratch("crowd.db"), sql);
  await expect.poll(() => viewer.rows()).toEqual([[String(n), String(total)]]);
});

test("an export of the slowest frame still says why", async ({ viewer, page }) => {
  const path = test.info().outputPath("slowest.html");
  hookline("export", RUN, "--to", "html", "--slowest", "1", "-o", path);
  await page.goto(pathToFileURL(path).href);
  await viewer.settle();
  const [{ n }] = rowsOf("query", RUN, "SELECT count(*) AS n FROM frame");
  expect(parseInt((await page.locator(".count").textContent()) ?? "")).toBeLessThan(n / 2);
  await expect(page.getByText("Excerpt", { exact: true })).toBeVisible();
  await page.keyboard.press("n");
  await expect(viewer.panel).toContainText("Frame 42 took");
  await expect(viewer.panel.getByRole("listitem").first()).toContainText("RebuildIndex");
  await page.keyboard.press("ArrowLeft");
  await expect(viewer.details.getByRole("heading")).toHaveText(/Frame (?!42)\d+/);
});

test("live: frames arrive, and check boxes switch functions and make a preset", async ({
  viewer,
  page,
}) => {
  const program = spawn(scratch("showcase"), ["1000000"]);
  try {
    await expect.poll(() => hookline("ctl")).toContain(String(program.pid));
    await viewer.view(["--pid", String(program.pid), "--frame", "Tick", "--enable", "Draw"]);
    const count = page.locator(".count");
    await expect(count).not.toHaveText((await count.textContent()) ?? "");

    const states = () =>
      Object.fromEntries(
        rowsOf("ctl", String(program.pid), "list").map((row) => [row.name, row.state]),
      );
    await viewer.panel.getByLabel("physics").click();
    await viewer.panel.getByLabel("Draw").click();
    await expect.poll(states).toMatchObject({ Collide: "on", Simulate: "on", Draw: "off" });
    await expect(viewer.panel.getByLabel("Collide")).toBeChecked();
    const download = page.waitForEvent("download");
    await viewer.panel.getByRole("button", { name: "Save as preset" }).click();
    const preset = readFileSync(await (await download).path(), "utf8");
    expect([/Collide/.test(preset), /Draw/.test(preset)]).toEqual([true, false]);

    await page.getByRole("tab", { name: "Statistics" }).click();
    await expect(viewer.panel).toContainText("Collide");
    await page.getByRole("button", { name: "Next-slowest frame" }).click();
    await expect(page.getByRole("button", { name: "Paused" })).toBeVisible();
    await page.getByRole("button", { name: "Paused" }).click();
    program.kill();
    await expect(page.getByRole("button", { name: "Ended" })).toBeVisible();
  } finally {
    program.kill();
  }
});
