import { test as base, expect, type Page } from "@playwright/test";
import { serve } from "./hookline";

export class Viewer {
  readonly requests: string[] = [];
  readonly stops: (() => Promise<void>)[] = [];

  constructor(readonly page: Page) {
    page.context().on("request", (request) => this.requests.push(request.url()));
  }

  get timeline() {
    return this.page.getByLabel("Timeline");
  }
  get details() {
    return this.page.getByLabel("Details");
  }
  get panel() {
    return this.page.getByRole("tabpanel");
  }

  async view(words: string[], hash = "") {
    const { url, stop } = await serve(...words);
    this.stops.push(stop);
    await this.page.goto(url + hash);
    await this.settle();
    return url;
  }

  async settle() {
    await expect(this.timeline).toHaveAttribute("aria-busy", "false");
    await expect(this.page.locator("[aria-busy=true]")).toHaveCount(0);
  }

  async openTab(name: string) {
    await this.page.getByRole("tab", { name }).click();
    await this.settle();
  }

  /** The texts of the table's rows that are in sight. */
  rows() {
    return this.panel
      .locator("[role=rowgroup] [role=row]")
      .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  }

  track(name: string) {
    return this.page.locator(".track:not(.process)", { hasText: name }).first();
  }

  /** A point of the timeline, `downPx` below the top of a track. */
  async pointOn(name: string, share: number, downPx: number): Promise<[number, number]> {
    await this.settle();
    const [canvas, track] = [
      await this.timeline.boundingBox(),
      await this.track(name).boundingBox(),
    ];
    if (!canvas || !track) throw new Error(`${name} is not in sight`);
    return [canvas.x + share * canvas.width, track.y + (downPx < 0 ? track.height : 0) + downPx];
  }

  /** The start and width of the view, once the URL has caught up with a change. */
  async viewAfter(action: () => Promise<unknown>) {
    const view = () => /view=(\d+)-(\d+)/.exec(this.page.url());
    await expect.poll(view).not.toBeNull();
    const before = view()?.[0];
    await action();
    await expect.poll(() => view()?.[0]).not.toBe(before);
    const [, fromNs, toNs] = (view() ?? []).map(Number);
    return { fromNs, widthNs: toNs - fromNs };
  }
}

/** Each test also checks that nothing threw, broke the page's policy or opened a dialog. */
export const test = base.extend<{ viewer: Viewer }>({
  viewer: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on(
      "console",
      (message) => /Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    const viewer = new Viewer(page);
    await use(viewer);
    for (const stop of viewer.stops) await stop();
    expect(faults).toEqual([]);
  },
});
