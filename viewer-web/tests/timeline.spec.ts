import { expect } from "@playwright/test";
import { formatDuration } from "../src/model/format";
import { rowsOf, scratch } from "./hookline";
import { test } from "./viewer";

const RUN = scratch("run.db");
const slowest = (file: string) =>
  rowsOf("query", file, "SELECT id, dur FROM frame ORDER BY dur DESC LIMIT 3");

test("a click on the spike goes to its frame and says why it was slow", async ({
  viewer,
  page,
}) => {
  await viewer.view([RUN]);
  const [{ share, dur }] = rowsOf(
    "query",
    RUN,
    "SELECT (f.ts + f.dur / 2.0 - c.ts) / c.dur AS share, f.dur FROM frame f, capture c WHERE id = 42",
  );
  const strip = page.getByLabel("Frame times");
  const { width } = (await strip.boundingBox()) ?? { width: 0 };
  const view = await viewer.viewAfter(() => strip.click({ position: { x: share * width, y: 40 } }));
  expect(view.widthNs / dur).toBeCloseTo(1.3);
  await expect(viewer.panel).toContainText(`Frame 42 took ${formatDuration(dur)}`);
  await expect(viewer.panel.getByRole("listitem").first()).toContainText("Tick › RebuildIndex");
});

test("keys step through frames in time and by slowness", async ({ viewer, page }) => {
  await viewer.view([RUN]);
  const [first, second] = slowest(RUN);
  for (const [key, id] of [
    ["ArrowRight", 1],
    ["ArrowRight", 2],
    ["n", first.id],
    ["n", second.id],
    ["N", first.id],
    ["ArrowLeft", first.id - 1],
  ]) {
    await page.keyboard.press(key);
    await expect(viewer.details.getByRole("heading")).toHaveText(`Frame ${id}`);
  }
});

test("the wheel, a drag and WASD move the view", async ({ viewer, page }) => {
  await viewer.view([RUN], "#view=100000000-101000000");
  const [x, y] = await viewer.pointOn("Frames", 0.5, 10);
  await page.mouse.move(x, y);
  const zoomed = await viewer.viewAfter(() => page.mouse.wheel(0, -400));
  expect(zoomed.widthNs / 1e6).toBeCloseTo(1 / Math.E);
  expect((zoomed.fromNs + zoomed.widthNs / 2) / 1e6).toBeCloseTo(100.5);
  const dragged = await viewer.viewAfter(async () => {
    await page.mouse.down();
    await page.mouse.move(x - 300, y);
    await page.mouse.up();
  });
  expect(dragged.fromNs).toBeGreaterThan(zoomed.fromNs);
  const press = (key: string) => viewer.viewAfter(() => page.keyboard.press(key));
  const left = await press("a");
  expect(left.fromNs).toBeLessThan(dragged.fromNs);
  expect((await press("d")).fromNs).toBeGreaterThan(left.fromNs);
  const closer = await press("w");
  expect(closer.widthNs).toBeLessThan(0.95 * left.widthNs);
  expect((await press("s")).widthNs).toBeGreaterThan(1.05 * closer.widthNs);
});

test("a zone has a tooltip and details, and the URL brings both back", async ({ viewer, page }) => {
  await viewer.view([RUN], "#frame=42");
  const [{ dur }] = rowsOf("query", RUN, "SELECT dur FROM zone WHERE name = 'RebuildIndex'");
  const [{ lanes }] = rowsOf(
    "query",
    RUN,
    "SELECT lanes FROM track WHERE kind = 'zone' AND thread_id = 1",
  );
  const point = await viewer.pointOn("showcase", 0.5, -3 - 19 * (lanes - 1.5));
  await page.mouse.move(...point);
  await expect(page.getByRole("tooltip")).toContainText(`RebuildIndex${formatDuration(dur)}`);
  await page.mouse.click(...point);
  await expect(page).toHaveURL(/zone=\d+/);
  await page.reload();
  await expect(viewer.details).toContainText("showcase.cpp:");
  await viewer.details.getByRole("button", { name: "Caller" }).click();
  await expect(viewer.details.getByRole("heading")).toHaveText("Tick");
});

test("each kind of event is on its track, and its text stays text", async ({ viewer, page }) => {
  const url = await viewer.view([RUN]);
  for (const [kind, track, part, title] of [
    ["message", "showcase", "", "</script><b>index is stale</b>"],
    ["counter", "bodies", "", "bodies"],
    ["async_span", "loading", "", "loading"],
    ["flow", "showcase", "Flows", "asset"],
    ["lock_hold", "showcase", "Locks held", "Holds assets"],
  ]) {
    const sql = `SELECT ts - (SELECT ts FROM capture) AS start FROM track WHERE kind = '${kind}'`;
    const [{ start }] = rowsOf("query", RUN, sql);
    await page.goto(`${url}#view=${start - 50_000}-${start + 50_000}`);
    await expect(viewer.details).toBeHidden();
    const [x, y] = await viewer.pointOn(track, 0.502, 10);
    const box = part ? await viewer.track(track).getByText(part).boundingBox() : null;
    await page.mouse.click(x, box ? box.y + 7 : y);
    await expect(viewer.details.getByRole("heading")).toHaveText(title);
  }
  await viewer.openTab("Statistics");
  await page.keyboard.press("Escape");
  await expect(viewer.panel).toContainText("<img src=x onerror=alert(1)>");
  await expect(page.locator("img")).toHaveCount(0);
});

test("search steps through the calls in both directions, and wraps", async ({ viewer, page }) => {
  await viewer.view([RUN]);
  const ids = rowsOf("query", RUN, "SELECT id FROM zone WHERE name = 'Simulate' ORDER BY ts").map(
    ({ id }) => id,
  );
  await page.keyboard.press("/");
  await page.keyboard.type("simUL");
  for (const [key, id] of [
    ["Enter", ids[0]],
    ["Enter", ids[1]],
    ["Shift+Enter", ids[0]],
    ["Shift+Enter", ids.at(-1)],
  ]) {
    await page.keyboard.press(key);
    await expect(page).toHaveURL(new RegExp(`zone=${id}&`));
  }
});

test("tracks collapse, pin and move, and stay so after a reload", async ({ viewer, page }) => {
  await viewer.view([RUN]);
  const names = page.locator(".track:not(.process) .fold span");
  await expect(names).toHaveText(["Frames", "bodies", "loading", "showcase", "loader"]);
  await viewer.track("showcase").dragTo(viewer.track("bodies"));
  await viewer.track("showcase").locator(".fold").click();
  await viewer.track("loader").getByLabel("Pin").click();
  await expect(page).toHaveURL(/pin=/);
  await page.reload();
  await expect(names).toHaveText(["loader", "Frames", "showcase", "bodies", "loading"]);
  expect((await viewer.track("showcase").boundingBox())?.height).toBe(26);
});

test("among 300,000 frames on 300 threads the slow one shows, from little of the file", async ({
  viewer,
  page,
}) => {
  const crowd = scratch("crowd.db");
  await viewer.view([crowd], "#tab=sql");
  const redPixels = await page.getByLabel("Frame times").evaluate((canvas: HTMLCanvasElement) => {
    const row = canvas.getContext("2d")?.getImageData(0, 20, canvas.width, 1).data ?? [];
    return row.filter((red, at) => at % 4 === 0 && red === 0xec && row[at + 1] === 0x6a).length;
  });
  expect(redPixels).toBeGreaterThan(1);
  expect(viewer.requests.length).toBeLessThan(200);
  await page.keyboard.press("n");
  const [{ tid }] = rowsOf(
    "query",
    crowd,
    `SELECT tid FROM thread JOIN frame ON thread.id = thread_id WHERE frame.id = ${slowest(crowd)[0].id}`,
  );
  await expect(viewer.track(String(tid))).toBeInViewport();
});

test("the bottom of a recursion 10,000 deep can be reached", async ({ viewer, page }) => {
  const crowd = scratch("crowd.db");
  const [{ id }] = rowsOf("query", crowd, "SELECT id FROM zone WHERE depth = 9990");
  const url = await viewer.view([crowd], "#tab=sql");
  await expect(page.getByRole("button", { name: "Show 9,976 more levels" })).toBeAttached();
  await page.goto(`${url}#zone=${id}&tab=sql`);
  await expect(viewer.details).toContainText("9,990");
  await page.keyboard.press("Escape");
  await viewer.timeline.click();
  await expect(viewer.details).toContainText(/Depth9,9[89]\d/);
});

test("there is help and a dark theme", async ({ viewer, page }) => {
  await viewer.view([RUN]);
  const corner = () =>
    viewer.timeline.evaluate(
      (canvas: HTMLCanvasElement) =>
        canvas.getContext("2d")?.getImageData(50, canvas.height - 2, 1, 1).data[0],
    );
  expect(await corner()).toBeGreaterThan(200);
  await page.keyboard.press("t");
  await expect.poll(corner).toBeLessThan(50);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next-slowest frame");
});
