// Times the viewer on $HOOKLINE_CAPTURE, and writes the figures to $HOOKLINE_FIGURES as JSON.
import { type Browser, type Page, test } from "@playwright/test";
import { readFileSync, writeFileSync } from "node:fs";
import { serve } from "../tests/hookline";

/** Runs in the page. Each wait ends in the animation frame that drew the picture. */
function installProbes() {
  const nextFrame = () => new Promise<number>(requestAnimationFrame);
  const timeline = () => document.querySelector("[aria-label=Timeline]");
  const whenDrawn = () =>
    new Promise<number>((resolve) => {
      const observer = new MutationObserver(() => {
        if (!timeline() || document.querySelector("canvas:not([aria-busy=false])")) return;
        observer.disconnect();
        resolve(performance.now());
      });
      observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
    });
  const wheel = (options: WheelEventInit) =>
    timeline()?.dispatchEvent(new WheelEvent("wheel", { clientX: 900, clientY: 300, ...options }));

  /** A turn of the wheel in each of `frames` animation frames. */
  async function move(frames: number, options: WheelEventInit) {
    const gapsMs = [];
    let lastMs = await nextFrame();
    for (let i = 0; i < frames; i++) {
      wheel(options);
      gapsMs.push(-lastMs + (lastMs = await nextFrame()));
    }
    wheel(options);
    const stopMs = performance.now();
    const isDrawn = !document.querySelector("canvas[aria-busy=true]");
    return { gapsMs, detailMs: isDrawn ? 0 : (await whenDrawn()) - stopMs };
  }
  Object.assign(window, { firstPicture: whenDrawn(), move });
}

async function open(browser: Browser, url: string): Promise<[Page, number]> {
  const page = await (await browser.newContext()).newPage();
  await page.addInitScript(installProbes);
  await page.goto(url);
  return [page, await page.evaluate("firstPicture")];
}

async function peakBytesOfPage(browser: Browser): Promise<number> {
  const { processInfo } = await (
    await browser.newBrowserCDPSession()
  ).send("SystemInfo.getProcessInfo");
  const peakOf = (id: number) =>
    1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
  return Math.max(
    ...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peakOf(id)),
  );
}

/** From a click on each tab until nothing is being worked out. */
async function timeTabs(page: Page): Promise<Record<string, number>> {
  const timesMs: Record<string, number> = {};
  for (const tab of await page.getByRole("tab").all()) {
    const name = (await tab.innerText()).replace(/\s*\d+$/, "");
    const ms = await tab.evaluate(async (button: HTMLElement) => {
      const startMs = performance.now();
      button.click();
      do await new Promise(requestAnimationFrame);
      while (document.querySelector("[aria-busy=true]"));
      return performance.now() - startMs;
    });
    // These wait for the user to choose something.
    if (!["Code", "Histogram", "Compare", "SQL"].includes(name)) timesMs[name] = ms;
  }
  return timesMs;
}

test("speed", async ({ browser }) => {
  const { url, stop } = await serve(process.env.HOOKLINE_CAPTURE ?? "");
  const firstPicturesMs = [];
  for (let i = 0; i < 5; i++) {
    const [page, ms] = await open(browser, url);
    firstPicturesMs.push(ms);
    await page.context().close();
  }

  const [page] = await open(browser, url);
  await page.locator(".answer[aria-busy=false]").waitFor();
  // In ten steps from the whole capture to a millionth of it, panning and scrolling at each, and back.
  const steps: [number, WheelEventInit][] = [];
  for (let level = 0; level < 10; level++) {
    const side = level % 2 ? 1 : -1;
    steps.push(
      [20, { deltaY: -26 }],
      [30, { deltaX: 30 * side }],
      [15, { deltaY: -40 * side, shiftKey: true }],
    );
  }
  steps.push(...Array(5).fill([30, { deltaY: 36 }]));
  const moves: { gapsMs: number[]; detailMs: number }[] = [];
  for (const step of steps) moves.push(await page.evaluate(`move(...${JSON.stringify(step)})`));

  const peakBytes = await peakBytesOfPage(browser);

  const figures = {
    first_pictures_ms: firstPicturesMs,
    frame_gaps_ms: moves.flatMap(({ gapsMs }) => gapsMs),
    details_ms: moves.map(({ detailMs }) => detailMs),
    peak_bytes: peakBytes,
    tabs_ms: await timeTabs((await open(browser, `${url}#tab=sql`))[0]),
  };
  writeFileSync(process.env.HOOKLINE_FIGURES ?? "", JSON.stringify(figures));
  await stop();
});
